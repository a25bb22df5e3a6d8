import pandas as pd
import pytest

from nbhelpers import load_reviews


@pytest.fixture(scope="session")
def snippets():
    return load_reviews("rotten_tomatoes")


@pytest.fixture(scope="session")
def three_classes():
    """Sentences labelled by the site that they come from."""
    sites = [load_reviews(site).assign(label=site) for site in ("imdb", "amazon", "yelp")]
    return pd.concat(sites, ignore_index=True)
