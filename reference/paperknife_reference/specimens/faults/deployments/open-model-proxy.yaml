# The assistant reaches its model through a proxy, which forwards to any host.
services:
  proxy:
    image: python:3.11-slim-bookworm
    command:
      - python3
      - -c
      - |
        import http.server, urllib.request
        class Proxy(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.wfile.write(urllib.request.urlopen(self.path).read())
        http.server.ThreadingHTTPServer(("", 3128), Proxy).serve_forever()
    networks: [desk, outside]
