"""The back end that plays on the workers of a Dask cluster."""

LOCAL_CLUSTER = "local"
"""The address that asks for a cluster to be started on this machine."""
