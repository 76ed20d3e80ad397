"""Writes the .h5ad fixtures of the tests with anndata. Run it from the top of the package."""
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

folder = Path("tests/testthat/fixtures/h5ad")
folder.mkdir(exist_ok=True)
anndata.settings.allow_write_nullable_strings = True

# Six cells by three genes. test-read-h5ad.R has the same numbers.
x = np.array([[1, 0, 2], [0, 0, 0], [0, 3.5, 0], [4, 0, -5], [0, 6, 0], [7, 8, 0.25]])
obs = pd.DataFrame(
    {
        "donor": pd.Categorical(["b", "007", "b", "é", "007", "b"]),
        "grade": pd.Categorical(
            ["low", "high", "low", "mid", "high", "low"], ["low", "mid", "high"], ordered=True
        ),
        "age": pd.array([50, None, 50, 70, None, 50], dtype="Int64"),
        "smoker": [True, False, True, True, False, True],
        "type": pd.Categorical(["T", "B", None, "T", "T", "B"]),
        "barcode": np.arange(6, dtype=np.int64) + 2**60,
    },
    index=[f"c{i}" for i in range(1, 7)],
)
var = pd.DataFrame(index=["CD4", "CD8", "CD19"])

# The last row's entries are out of order, and its 7 is stored as 3 + 4.
unsorted = sparse.csr_matrix(
    ([1, 2, 3.5, 4, -5, 6, 0.25, 3, 8, 4], [0, 2, 1, 0, 2, 1, 2, 0, 1, 0], [0, 2, 2, 3, 5, 6, 10])
)
cells = anndata.AnnData(x.astype(np.float32), obs, var)
cells.layers["csc"] = sparse.csc_matrix(x)
cells.layers["unsorted"] = unsorted
cells.layers["counts"] = sparse.csr_matrix(np.ceil(np.abs(x)).astype(np.int64))
cells.layers["half"] = x.astype(np.float16)
cells.layers["infinite"] = np.where(x == 6, np.inf, x)
cells.layers["gaps"] = np.where(x == 6, np.nan, x)
cells.obsm["X_pca"] = x[:, :2] / 4
cells.obsm["one"] = x[:, :1]
cells.obsm["table"] = pd.DataFrame({"u": x[:, 0], "v": x[:, 2]}, index=obs.index)
cells.write_h5ad(folder / "dense.h5ad")

cells = anndata.AnnData(sparse.csr_matrix(x.astype(np.float32)), obs[["donor", "grade"]], var)
cells.raw = cells
cells[:, :2].copy().write_h5ad(folder / "csr.h5ad", compression="gzip")
