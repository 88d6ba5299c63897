import os

import scrapy


class Shop(scrapy.Spider):
    name = "shop"
    custom_settings = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "HTTPCACHE_ENABLED": True,
        "HTTPCACHE_DIR": os.path.abspath("httpcache"),
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        # The cookie middleware would download the public suffix list.
        "COOKIES_ENABLED": False,
    }

    # With "linked", it starts at one page and follows every link.
    way = "shop"

    async def start(self):
        for number in range(1, 2 if self.way == "linked" else int(self.pages) + 1):
            yield scrapy.Request(f"{self.origin}/product/{number}")

    def parse(self, response):
        yield {
            "sku": response.css(".sku::text").get(),
            "name": response.css("h1::text").get(),
            "price": response.css("td.price::text").get(),
        }
        if self.way == "linked":
            yield from response.follow_all(css="a")
