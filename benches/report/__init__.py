"""Turns the benchmarks' results into the tables and the chart of the documentation."""
