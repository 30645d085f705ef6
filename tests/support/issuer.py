"""An OIDC issuer on loopback, which can rotate its keys, fail or hang."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

AUDIENCE = "workstead"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


class Issuer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.discovery = {
            "issuer": self.url,
            "jwks_uri": f"{self.url}/keys",
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "registration_endpoint": f"{self.url}/register",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        }
        self.published, self._private = {}, {}
        self.status, self.fetches = 200, 0
        self.answering = threading.Event()
        self.answering.set()
        self.publish("first")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def publish(self, kid, key=None, algorithm="ES256"):
        key = key or new_key()
        self._private[kid] = key, algorithm
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
        self.published[kid] = public | {"kid": kid}

    def token(self, kid="first", signed_with=None, media_type="JWT", **claims):
        """A claim that is None is left out."""
        usual = {"iss": self.url, "aud": AUDIENCE, "sub": "ann", "exp": int(time.time()) + 600}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        key, algorithm = signed_with or self._private[kid or "first"]
        return jwt.encode(
            claims, key, algorithm, {"typ": media_type} | ({"kid": kid} if kid else {})
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        issuer.fetches += self.path == "/.well-known/openid-configuration"
        issuer.answering.wait()
        keys = {"keys": list(issuer.published.values())}
        self.send_response(issuer.status)
        self.end_headers()
        self.wfile.write(json.dumps(keys if self.path == "/keys" else issuer.discovery).encode())

    def do_POST(self):
        """Registers any client, and trades any code for Ann's token."""
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/register":
            answer = json.loads(body) | {"client_id": "agent"}
        else:
            answer = {"access_token": self.server.token(), "token_type": "Bearer"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass
