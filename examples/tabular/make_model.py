"""Fits a scikit-learn pipeline to made-up customers, and exports it with skl2onnx.

It also writes customers.csv, some rows that the pipeline has not seen, and scikit-learn's own scores for them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def make_up(rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """New customers on a monthly contract who pay much and complain often tend to leave."""
    customers = pd.DataFrame({
        "months": rng.integers(1, 60, rows).astype(np.float32),
        "monthly fee": rng.uniform(10, 90, rows).round(2).astype(np.float32),
        "complaints": rng.poisson(1, rows),
        "contract": rng.choice(["monthly", "yearly", "prepaid"], rows).astype(object),
    })
    risk = customers["monthly fee"] / 30 - customers.months / 15 + customers.complaints + 2 * (customers.contract == "monthly")
    customers.loc[rng.random(rows) < 0.2, "monthly fee"] = np.nan
    return customers, np.where(risk + rng.logistic(size=rows) > 2, "leaves", "stays")


def main() -> None:
    rng = np.random.default_rng(1)
    pipeline = make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), ["months", "monthly fee"]),
            (StandardScaler(), ["complaints"]),
            (OneHotEncoder(handle_unknown="ignore"), ["contract"]),
        ),
        RandomForestClassifier(n_estimators=10, max_depth=4, random_state=1),
    )
    customers, outcomes = make_up(2000, rng)
    pipeline.fit(customers, outcomes)
    Path("model.onnx").write_bytes(to_onnx(pipeline, customers[:1], name="churn", target_opset=17).SerializeToString())

    unseen, _ = make_up(12, rng)
    unseen.loc[3, "contract"] = "student"  # which the pipeline has never met
    unseen.to_csv("customers.csv", index_label="id", float_format="%g")
    scores = pd.DataFrame(pipeline.predict_proba(unseen), index=pipeline.predict(unseen))
    scores.to_csv("testdata/expected.csv", header=False, float_format="%.6f")


if __name__ == "__main__":
    main()
