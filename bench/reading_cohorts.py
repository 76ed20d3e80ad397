"""The Python side of reading-cohorts.R. It does whatever the installed packages allow."""
import sys
import timeit
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np

CHANNELS = [f"c{j}" for j in range(30)]
folder = Path(sys.argv[2])


def write_flowio(flowio, samples):
    for i, x in enumerate(samples):
        with open(folder / "fcs" / f"s{i}.fcs", "wb") as file:
            flowio.create_fcs(file, x.ravel().tolist(), CHANNELS)


def write_pyarrow(pa, samples):
    pq = import_module("pyarrow.parquet")
    tables = [pa.table(dict(zip(CHANNELS, x.T))) for x in samples]
    for i, table in enumerate(tables):
        pq.write_table(table, folder / "parquet" / f"s{i}.parquet")
    ids = pa.array([f"s{i}" for i, x in enumerate(samples) for _ in x])
    pq.write_table(pa.concat_tables(tables).add_column(0, "sample", ids), folder / "all.parquet")


def write_anndata(anndata, samples):
    pd, sparse = import_module("pandas"), import_module("scipy.sparse")
    anndata.settings.allow_write_nullable_strings = True
    x = np.concatenate(samples)
    sample = np.random.default_rng(2).integers(len(samples), size=len(x))
    obs = pd.DataFrame(
        {"sample": pd.Categorical(sample.astype(str)), "label": sample % 2},
        index=[f"cell{i}" for i in range(len(x))],
    )
    anndata.AnnData(x, obs).write_h5ad(folder / "dense.h5ad")
    counts = sparse.random_array((len(x) // 10, 5000), density=0.05, format="csr", dtype="f4", rng=3)
    anndata.AnnData(counts, obs[: counts.shape[0]]).write_h5ad(folder / "sparse.h5ad")


def split_h5ad(anndata, name):
    cells = anndata.read_h5ad(folder / name)
    return [cells.X[rows] for rows in cells.obs.groupby("sample", observed=True).indices.values()]


def split_parquet(_):
    table = import_module("pyarrow.parquet").read_table(folder / "all.parquet").to_pandas()
    x = table[CHANNELS].to_numpy()
    return [x[rows] for rows in table.groupby("sample").indices.values()]


def each_file(name, read):
    return lambda module: [read(module, str(file)) for file in (folder / name).iterdir()]


WRITERS = {"flowio": write_flowio, "pyarrow": write_pyarrow, "anndata": write_anndata}
READERS = [
    ("fcs", "flowio", each_file("fcs", lambda m, file: m.FlowData(file).as_array(preprocess=False))),
    ("fcs", "fcsparser", each_file("fcs", lambda m, file: m.parse(file)[1].to_numpy())),
    ("h5ad_dense", "anndata", lambda m: split_h5ad(m, "dense.h5ad")),
    ("h5ad_sparse", "anndata", lambda m: split_h5ad(m, "sparse.h5ad")),
    ("parquet_file", "pyarrow", split_parquet),
    ("parquet_folder", "pyarrow", each_file(
        "parquet", lambda _, file: np.column_stack(import_module("pyarrow.parquet").read_table(file))
    )),
]

if sys.argv[1] == "write":
    shape = (int(sys.argv[3]), int(sys.argv[4]), len(CHANNELS))
    samples = np.random.default_rng(1).normal(size=shape).astype(np.float32)
    for name in filter(find_spec, WRITERS):
        WRITERS[name](import_module(name), samples)
else:
    for case, name, read in READERS:
        if find_spec(name):
            module = import_module(name)
            print(case, name, min(timeit.repeat(lambda: read(module), number=1, repeat=3)))
