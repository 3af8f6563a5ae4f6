"""Sends right and wrong assertions, signed by PyJWT, and prints each answer.

Usage: stackit_assertions.py TOKEN_URL < KEY_FILE
"""

import json
import sys
import time
import uuid

import jwt
import requests


def main(url):
    key, now = json.load(sys.stdin)["credentials"], int(time.time())

    def sign(algorithm="RS512", kid=key["kid"], **changes):
        claims = {name: key[name] for name in ("iss", "sub", "aud")}
        claims |= {"jti": str(uuid.uuid4()), "iat": now, "exp": now + 3600} | changes
        return jwt.encode(claims, key["privateKey"], algorithm, {"kid": kid})

    def post(name, **form):
        response = requests.post(url, data=form, timeout=60)
        print(f"{name}: {response.status_code} {response.json().get('error', {}).get('message', '')}")
        return response.json()

    def offer(name, assertion):
        return post(name, grant_type="urn:ietf:params:oauth:grant-type:jwt-bearer", assertion=assertion)

    right = sign()
    refresh_token = offer("right", right)["refresh_token"]
    offer("used again", right)
    for name in ("refreshed", "refreshed again"):
        post(name, grant_type="refresh_token", refresh_token=refresh_token)
    offer("RS256", sign(algorithm="RS256"))
    offer("kid", sign(kid="other"))
    offer("altered", sign().rsplit(".", 1)[0] + "." + right.rsplit(".", 1)[1])
    for claim, value in {"iss": "other", "sub": "other", "aud": "other", "exp": now - 1, "iat": now + 3000}.items():
        offer(claim, sign(**{claim: value}))


main(*sys.argv[1:])
