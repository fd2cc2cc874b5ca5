def test_health_needs_no_engine(proxied):
    assert proxied.json("GET", "/_clustercar/health") == {"status": "ok"}
    assert proxied.proxy.requests == []
