"""Loading the matcher's kernels before the first offer has to wait for them."""

import numpy as np

from clustercar.offers.clustering import cluster
from clustercar.offers.collection import Offers
from clustercar.offers.details import BRAND, MERCHANT, with_details
from clustercar.offers.labels import labels
from clustercar.offers.link.neighbourhood import Indexed, OfferIndex, nearest_products
from clustercar.offers.settings import Settings

_TITLES = ("Norvik K200 kettle 1.7L", "Kettle NORVIK K-200 1,7 l black", "Norvik T40 toaster")


def warm_matcher() -> None:
    cells = [(title[:3],) for title in _TITLES]
    offers = with_details(Offers.from_titles(_TITLES), {MERCHANT: cells, BRAND: cells})
    found = cluster(offers, Settings())
    labels(offers, found, _TITLES.__getitem__, [0])
    products = found.cluster.astype(np.int64)
    nearest_products(offers, [Indexed(OfferIndex.of(offers), products, products >= 0)])
