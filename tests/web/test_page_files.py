import re
from importlib.resources import files

FILES = files("clustercar.web") / "page"


def test_every_file_that_the_page_names_is_served_under_a_strict_policy(sidecar):
    page = sidecar.request("GET", "/_clustercar/ui")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    waiting, seen = set(re.findall(r'="ui/([^"]+)"', page.data.decode())), set()
    while waiting:
        seen.add(name := waiting.pop())
        reply = sidecar.request("GET", f"/_clustercar/ui/{name}")
        assert reply.status == 200, name
        waiting |= set(re.findall(r'(?:from|import) "\./([^"]+)"', reply.data.decode())) - seen
    assert seen == {file.name for file in FILES.iterdir()} - {"index.html"}


def test_a_trailing_slash_leads_to_the_page(sidecar):
    reply = sidecar.request("GET", "/_clustercar/ui/?index=a%20b", redirect=False)
    assert (reply.status, reply.headers["Location"]) == (308, "../ui?index=a%20b")


def test_no_other_file_is_served(sidecar):
    assert "no such file" in sidecar.refusal("GET", "/_clustercar/ui/app.py", status=404)
