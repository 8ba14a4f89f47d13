import io

import numpy as np
import pandas as pd
import pytest

from modelling.models import TrainedModel


def test_features_folds_and_predictions_stream_as_tables(ze41, train, api):
    train("--recipe", "best")
    model = TrainedModel.objects.get()

    def table(address):
        return pd.read_csv(io.BytesIO(api.get(f"/api/v1/{address}").getvalue()))

    features, folds, found = (table(f"models/{model.id}/{name}/") for name in ("features", "folds", "predictions"))
    assert list(features.columns[5:]) == model.descriptors
    assert list(features.compound) == list(folds.compound) == list(found.compound)
    assert (folds.fold.nunique(), folds.groupby("group").fold.nunique().max()) == (10, 1)
    assert np.sqrt(np.square(found.ie - found.out_of_fold).mean()) == pytest.approx(model.report.rmse)
    assert (found.ie - found.fitted).abs().mean() < (found.ie - found.out_of_fold).abs().mean()
    assert table(f"datasets/{model.dataset_id}/features/?pool=solution").logP.equals(features.logP)
    assert api.get(f"/api/v1/datasets/{model.dataset_id}/features/?pool=none").status_code == 400
    listed = [api.get("/api/v1/models/", {"current": wanted}).json()["results"] for wanted in ("true", "false")]
    assert list(map(len, listed)) == [1, 0]
