"""WeChat's side of the signatures and the cipher. It shares no code with the adapter or wechatpy."""

import base64
import hashlib
import os

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7


def sign(*parts):
    return hashlib.sha1("".join(sorted(parts)).encode()).hexdigest()


def encrypt(aes_key, app_id, message, random=None):
    data = message.encode()
    framed = (random or os.urandom(16)) + len(data).to_bytes(4, "big") + data + app_id.encode()
    padded = _run(PKCS7(256).padder(), framed)
    return base64.b64encode(_run(_cipher(aes_key).encryptor(), padded)).decode()


def decrypt(aes_key, app_id, encrypted):
    framed = _run(PKCS7(256).unpadder(), _run(_cipher(aes_key).decryptor(), base64.b64decode(encrypted)))
    end = 20 + int.from_bytes(framed[16:20], "big")
    if framed[end:] != app_id.encode():
        raise ValueError("encrypted for another AppID")
    return framed[20:end].decode()


def _cipher(aes_key):
    key = base64.b64decode(aes_key + "=")
    return Cipher(algorithms.AES(key), modes.CBC(key[:16]))


def _run(context, data):
    return context.update(data) + context.finalize()
