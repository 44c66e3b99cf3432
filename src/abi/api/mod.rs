//! The framework of `vx_api.h`, one file for each kind of object.
