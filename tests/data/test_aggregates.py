"""Tables of counts as people type them."""

import pandas as pd
import pytest
from helpers import COIN

import catwarp
from catwarp import CatwarpError


@pytest.mark.parametrize("count", ["1,200", "1.000"])
def test_a_count_with_a_thousands_mark_is_not_read_as_a_decimal(tmp_path, count):
    (tmp_path / "counts.csv").write_text(f"x;n;p_B\n1;{count};0,25\n")
    with pytest.raises(CatwarpError, match="row 2, column n: .* thousands"):
        catwarp.fit_counts(tmp_path / "counts.csv", "gcm-nw", design=COIN)


@pytest.mark.parametrize(("column", "cell"), [("percent_B", "12.5%"), ("percent_B", "12,5 %"), ("p_B", "12.5%")])
def test_a_percent_sign_is_read_as_one(tmp_path, column, cell):
    (tmp_path / "counts.csv").write_text(f"x;n;{column}\n1;800;{cell}\n")
    fit = catwarp.fit_counts(tmp_path / "counts.csv", "gcm-nw", {"c": 1}, design=COIN, runs=1).tables["fits"]
    assert fit.bias_B[0] == pytest.approx(0.125, abs=0.002)


def test_percentages_that_a_spreadsheet_stored_as_proportions_are_refused():
    with pytest.raises(CatwarpError, match="looks like a proportion"):
        catwarp.fit_counts(pd.DataFrame({"x": [1], "n": 80, "percent_B": 0.125}), "gcm-nw", design=COIN)
