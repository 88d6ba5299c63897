"""Answers XPath queries with lxml. Each input line is a JSON request, and gets a JSON line in reply."""
import json
import sys
import time

from lxml import etree

with open(sys.argv[1], "rb") as page:
    tree = etree.fromstring(page.read(), etree.HTMLParser(encoding="utf-8"))

for line in sys.stdin:
    request = json.loads(line)
    # Compiled once and without smart strings, which is lxml's fastest way.
    query = etree.XPath(request["query"], smart_strings=False)
    calls = 0
    start = time.perf_counter()
    while calls == 0 or (time.perf_counter() - start) * 1000 < request["budgetMs"]:
        results = query(tree)
        calls += 1
    elapsed = (time.perf_counter() - start) * 1000
    strings = results if isinstance(results, list) else [f"{results:g}"]
    print(json.dumps({"ms": elapsed / calls, "results": strings}), flush=True)
