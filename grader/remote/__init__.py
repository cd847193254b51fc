"""The student's side of the class server. Only `client` and `handing_in` import httpx."""
