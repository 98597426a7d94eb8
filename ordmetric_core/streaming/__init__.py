"""Scoring a Parquet data set batch by batch, here or on a Dask cluster."""
