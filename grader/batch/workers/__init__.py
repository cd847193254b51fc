"""What grades the work that waits: a `pool` of processes on this machine, or `dask`."""
