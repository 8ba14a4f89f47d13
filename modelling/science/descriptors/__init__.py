"""The families of descriptors, and the processes that compute them."""
