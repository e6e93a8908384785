"""Where a class's submissions are graded: in processes here, or on the workers of a Dask cluster."""
