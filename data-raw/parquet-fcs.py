"""Writes fixtures of the tests with pyarrow and FlowIO. Run it from the top of the package."""
import flowio
import pyarrow as pa
import pyarrow.parquet as pq

folder = "tests/testthat/fixtures/"

table = pa.table({
    "slide": ["007", "7", "007"],
    "label": pa.array(["yes", "no", "yes"]).dictionary_encode(),
    "area": pa.array([1.5, None, 3], pa.float32()),
    "e": pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.float32())),
    "__index_level_0__": [10, 11, 12],
})
pq.write_table(table, folder + "pyarrow.parquet")

with open(folder + "flowio.fcs", "wb") as file:
    events = [1.5, -2, 0.25, 1000, 4, 0.5]
    flowio.create_fcs(file, events, ["FSC-A", "FL1-A", "Time"], ["", "CD4/CD8", ""])
