import numpy as np
import pandas as pd

from ridershed.tests.support import frame, run, shared, singapore


def test_centralities_match_the_reference():
    links = run("linksfromsequence", INPUT=singapore("lines"))["OUTPUT"]
    result = run("network", INPUT=singapore("stations"), LINKS=links)
    ours = frame(result["OUTPUT"]).set_index("name")
    reference = pd.read_csv(shared("singapore/reference_stations.csv"), index_col="name")
    reference = reference.loc[ours.index]

    assert ours["degree"].tolist() == reference["degree"].tolist()
    np.testing.assert_allclose(ours["closeness"], reference["closeness_hops"], atol=1e-6)
    np.testing.assert_allclose(ours["betweenness"], reference["betweenness_hops"], atol=1e-6)
    np.testing.assert_allclose(ours["closeness_km"], reference["closeness_km"], rtol=1e-4)
    assert ours.loc["Dhoby Ghaut", "lines"] == 3

    pairs = frame(result["PAIRS"]).set_index(["origin", "destination"])
    assert len(pairs) == 156 * 155
    assert pairs.loc[("Pasir Ris", "Bedok"), "transfers"] == 0
    assert pairs.loc[("Pasir Ris", "Kembangan"), "km"] > pairs.loc[("Pasir Ris", "Bedok"), "km"]
    assert pairs.loc[("Yishun", "Tuas Link"), "transfers"] == 1
