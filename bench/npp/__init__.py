"""NVIDIA NPP as a side. Each OpenVX kernel has a function that yields NPP's routes to its result."""
