from clustercar.catalogue import inspection


def match(engine, index, title, **fields):
    """What the route answers for one offer."""
    return inspection.match(engine, index, [{"title": title, **fields}])[0]
