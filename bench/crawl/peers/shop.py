import scrapy


class Shop(scrapy.Spider):
    name = "shop"
    custom_settings = {
        "CONCURRENT_REQUESTS": 16,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        # The cookie middleware would download the public suffix list.
        "COOKIES_ENABLED": False,
    }

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {
            "sku": response.css(".sku::text").get(),
            "name": response.css("h1::text").get(),
            "price": response.css("td.price::text").get(),
        }
        yield from response.follow_all(css="a")
