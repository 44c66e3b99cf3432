"""Times OpenVX libraries through their C interface, beside OpenCV. Run it with `make bench`."""
