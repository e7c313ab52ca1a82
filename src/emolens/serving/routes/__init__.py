"""The server's routes. Each module makes a router for one `Service`."""
