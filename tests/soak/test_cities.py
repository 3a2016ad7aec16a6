"""The perches of whole cities, judged from their triangles."""

import pytest
from support.city_checks import assert_good_perches

import teem


@pytest.mark.parametrize("style", ["downtown", "suburb"])
@pytest.mark.parametrize("seed", range(3))
def test_generated_cities(style, seed):
    assert_good_perches(teem.Habitat(city=teem.City.generate(style, seed=seed)), most=30_000)


@pytest.mark.filterwarnings("ignore::teem.errors.TeemWarning")
@pytest.mark.parametrize("name", ["Helsinki.osm.pbf", "DERIVED_helsinki.geojson"])
def test_helsinki(samples, name):
    assert_good_perches(teem.Habitat(city=teem.City.from_file(samples / "city" / name)), most=30_000)
