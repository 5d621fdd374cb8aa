"""POI classes: the layer's own values, the ready-made schemes and the user's table."""

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException

from ridershed.core.areas.schemes import ready_made
from ridershed.tests.areas.scene import CIRCLE_KM2, catchments, drawn, measured, points
from ridershed.tests.support import Log, frame, layer, run, shared


def counts(feedback=None, parameters=None, **fields):
    pois = points(np.zeros((len(next(iter(fields.values()))), 2)), **fields)
    rows = measured(catchments(), feedback, POIS=pois, POI_MEASURE="count", **parameters or {})
    return {name[10:]: count for name, count in rows.filter(like="poi_count_").iloc[0].items()}


@pytest.mark.parametrize(
    ("provider", "category", "suzhou", "shenzhen"),
    [
        ("amap", "餐饮服务;中餐厅;火锅店", "commercial", "commercial"),
        ("amap", "商务住宅;楼宇;商务写字楼|商务住宅;住宅区;住宅小区", "commercial", "office"),
        ("amap", "地名地址信息;门牌信息;楼栋号|商务住宅；住宅区", "residential", "residential"),
        ("amap", "50117", "commercial", "commercial"),
        ("amap", "170300|50000", "industrial", "office"),
        ("amap", "130102", "public_service", "office"),
        ("amap", "150700", None, "transport"),
        ("amap", "通行设施;建筑物门;建筑物正门", None, None),
        ("baidu", "房地产;写字楼", "commercial", "office"),
        ("baidu", "房地产;住宅区", "residential", "residential"),
        ("baidu", "旅游景点;公园", "public_service", "scenic"),
        ("baidu", "出入口;停车场出入口", None, None),
        ("osm", "Fast food", "commercial", "commercial"),
        ("osm", "shop=garden", "commercial", "commercial"),
        ("osm", "office:government", "public_service", "office"),
        ("osm", '"wheelchair"=>"yes","amenity"=>"school"', "public_service", "public_service"),
        ("osm", "highway=residential", None, None),
        ("osm", "bench", None, None),
    ],
)
def test_a_category_gets_its_class(provider, category, suzhou, shenzhen):
    assert ready_made(f"{provider}_suzhou")[1](category) == suzhou
    assert ready_made(f"{provider}_shenzhen")[1](category) == shenzhen


def test_amaps_names_and_codes_agree_and_every_activity_has_a_class():
    listed = frame(f"{shared('poi/amap_poicode.xlsx')}|layerid=2").dropna(subset="NEW_TYPE")
    class_of = ready_made("amap_shenzhen")[1]
    by_code = [class_of(code) for code in listed["NEW_TYPE"]]
    assert by_code == [class_of(";".join(row)) for row in listed[["大类", "中类", "小类"]].values]
    left = listed["NEW_TYPE"][pd.isna(by_code)]
    assert set(left.str[:2]) == {"18", "19", "22", "97", "99"}


def test_every_baidu_activity_has_a_class():
    class_of = ready_made("baidu_shenzhen")[1]
    listed = frame(shared("poi/baidu_categories.xlsx")).values[1:]
    paths = [(top, name) for top, names in listed for name in names.split("、")]
    left = {top for top, name in paths if class_of(f"{top};{name}") is None}
    assert left == {"出入口", "自然地物", "交通设施"}


def test_each_value_is_a_class_and_spellings_are_one():
    found = counts(category=["Food & Drink", "food & drink ", "A+", "A-", "住宅", None, "[]"])
    assert found == {"food_drink": 2, "a": 1, "a__2": 1, "住宅": 1}


def test_codes_stored_as_numbers_are_classified_and_the_rest_reported():
    log = Log()
    pois = points(np.zeros((4, 2)), typecode=[50117.0, 120302.0, 991001.0, np.nan])
    result = run("builtenvironment", log, INPUT=catchments(), POIS=pois, POI_SCHEME="amap_suzhou")
    densities = frame(result["OUTPUT"]).filter(like="poi_").iloc[0]
    np.testing.assert_allclose(densities * CIRCLE_KM2, [1, 1, 0, 0], rtol=1e-6)
    assert frame(result["UNCLASSIFIED"])["count"].sum() == 2
    assert "2 of 4 POIs stay unclassified" in log.text
    assert "991001 (1)" in log.text


def test_openstreetmap_tags_are_read_from_their_own_columns():
    tags = {"amenity": ["school", None, "bench"], "shop": [None, "wine", None]}
    found = counts(parameters={"POI_SCHEME": "osm_suzhou"}, **tags)
    assert found == {"residential": 0, "commercial": 1, "industrial": 0, "public_service": 1}


def test_the_users_table_gives_every_class_a_column():
    table = layer({"from": ["Cafe", "food;bar", "zoo"], "to": ["Eating out", "Nights", "Fun"]})
    categories = ["cafe", "food;bar;wine", "bank"]
    found = counts(parameters={"POI_TABLE": table}, category=categories)
    assert found == {"eating_out": 1, "fun": 0, "nights": 1}
    torn = layer({"from": ["cafe", "Cafe"], "to": ["a", "b"]})
    with pytest.raises(QgsProcessingException, match="more than one class: cafe"):
        counts(parameters={"POI_TABLE": torn}, category=categories)


@pytest.mark.parametrize("top", ["category,class\n", "", "Mine,v2\n,\ncategory,class\n"])
def test_a_table_reads_the_same_with_a_title_or_no_header(top, tmp_path):
    (tmp_path / "t.csv").write_text(f"{top}cafe,food\nzoo,fun\n")
    found = counts(parameters={"POI_TABLE": tmp_path / "t.csv"}, category=["cafe", "zoo"])
    assert found == {"food": 1, "fun": 1}


def test_garbled_categories_point_at_the_encoding():
    with pytest.raises(QgsProcessingException, match="encoding"):
        counts(category=["餐饮".encode("gbk").decode(errors="replace")])


def test_a_polygon_counts_at_its_centre_and_an_empty_catchment_has_no_mix():
    parks = drawn([shapely.box(600, 0, 900, 50), shapely.box(700, 0, 1500, 50)], category=[*"ab"])
    rows = measured(catchments([(0, 0), (5000, 0)]), POIS=parks, POI_MEASURE="count")
    assert rows[["poi_count_a", "poi_count_b"]].values.tolist() == [[1, 0], [0, 0]]
    assert rows["land_use_mix"].isna().tolist() == [False, True]


def test_a_scheme_that_does_not_fit_or_too_many_classes_are_refused():
    with pytest.raises(QgsProcessingException, match=r"No POI.*cafe"):
        counts(parameters={"POI_SCHEME": "amap_suzhou"}, category=["cafe"])
    with pytest.raises(QgsProcessingException, match=r"300 classes.*POI_SCHEME"):
        counts(category=range(300))
