import pytest

from lean_log.record.secrets import is_secret_file, redact

TOKEN = "ghp_" + "a1B2" * 9
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2
BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("q=a%20{}", TOKEN),
        ("a\\t{}", TOKEN),
        ("db://app:{}@host/x@y", "pa/ss"),
        ("db://app:{}@host:5432", "p@ss"),
        ("db://app:{}@host", "$weet1"),
        ("db://app:{}@host", "%40home"),
        (f"@@ -9 +9 @@\n {{}}\n {END}\n+next_line()", KEY_LINE),
        (f"{BEGIN}\\n{{}}", KEY_LINE),
    ],
)
def test_a_secret_is_masked_and_nothing_else(template, secret):
    assert redact(template.format(secret)) == (template.format("[REDACTED]"), 1)


@pytest.mark.parametrize(
    "text",
    [
        f'if text.startswith("{BEGIN}"):\n    loadEncryptedPrivateKeyFromFile(text)\nend = "{END}"',
        "db://app:$DB_PASSWORD@host db://app:${pw}@host db://%s:%s@host db://a:$password@host",
        "http://localhost:5173/@vite/client http://host:port/@fs/x",
    ],
)
def test_code_stays(text):
    assert redact(text) == (text, 0)


def test_which_files_are_secret():
    secret = ["a/.env~", "server.key.bak", "id_rsa_work", ".flaskenv", "id_ed25519.old"]
    assert list(filter(is_secret_file, [*secret, "id_rsa_parser.py", ".env.example", "keys.py"])) == secret
