"""Many runs of a scene, on this machine or a Dask cluster: sweeps and labeled footage."""
