slidegate:
  policies:
    orders:
      limit: 3/1m
      key: header:tenant

    shipments:
      limit: 100/1m

    thumbnails:
      limit: 3 concurrent

    quotes:
      limit: 2/1m
      key: header:x-tenant

    search:
      limit: 2/1m
      key: header:X-API-Key

    chat:
      limit: 2/1m
      key: principal

    forecasts:
      limit: 2/1m
      key: header:X-API-Key
