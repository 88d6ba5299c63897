import os

import scrapy


class Site(scrapy.Spider):
    """The twin of spider.ts."""

    name = "site"
    custom_settings = {
        "CONCURRENT_REQUESTS": 16,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "HTTPCACHE_DIR": os.path.abspath("httpcache"),
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        # The cookie middleware would download the public suffix list.
        "COOKIES_ENABLED": False,
        # A real page may name another site to go on to.
        "METAREFRESH_ENABLED": False,
    }

    async def start(self):
        for start in self.starts.split(","):
            folder, count = start.split(":")
            for number in range(1, int(count) + 1):
                yield scrapy.Request(f"{self.origin}/{folder}/{number}")

    def parse(self, response):
        yield {"url": response.url, "heading": response.css("h1::text").get()}
        if self.links == "follow":
            yield from response.follow_all(css="a")
        elif self.links == "read":
            for href in response.css("a::attr(href)").getall():
                try:
                    response.urljoin(href)
                except ValueError:
                    pass
