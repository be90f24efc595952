import pytest

from tests.transcripts.samples import chatgpt, read_one, said
from wikiwright.transcripts.secrets import MASK, mask_secrets

# Put together here so that no scanner finds a key in this file.
RANDOM = "q7Zx2Lm9Rt4Vb8Nc1Kd5Hs3Wf6Yp0Ja7Ue2Gi9Ox4Tz8Bn1Mc5"
PEM = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("my id is {} for now", "AKIA" + RANDOM[:16].upper()),
        ("été {} été", "ghp_" + RANDOM[:36]),
        ("use {}.", "glpat-" + RANDOM[:20]),
        ("use {}", "xoxb-1234-5678-" + RANDOM[:24]),
        ("use {}", "sk_live_" + RANDOM),
        ("use {}", "sk-ant-api03-" + RANDOM),
        ("use {}", "sk-proj-" + RANDOM),
        ("use {}", "hf_" + RANDOM[:34]),
        ("use {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("key:\n{}\nthanks", f"{PEM.format('BEGIN')}\n{RANDOM}\nab==\n{PEM.format('END')}"),
        ("{}\nwhat is this?", f"{PEM.format('BEGIN')}\n{RANDOM}\n{RANDOM}"),
        ("postgres://ines:{}@db.example/app", "p@ss!word"),
        ("redis://:{}@localhost", "swordfish"),
        ("DB_PASSWORD={}\nPORT=5432", "swordfish"),
        ("export API_TOKEN='{}'", "two words"),
        ("AWS_SECRET_ACCESS_KEY={}", RANDOM[:38] + "/+"),
        ("db:\n  password: {}\n  port: 1", "swordfish"),
        ("db:\n  password: {} # old", "swordfish"),
        ('{{"password": "{}", "port": 1}}', "swordfish"),
        ('{{"token":null,"password":"{}"}}', "swordfish"),
        (r"{{\"password\": \"{}\"}}", "swordfish"),
        ("I set `DB_PASS={}` there", "swordfish"),
        ("password = {}", "Tr0ub4dor(3"),
        ("mysql --password={} app", "swordfish"),
        ("https://x.example/?access_token={}&page=2", RANDOM),
        ("My password is {}, sadly.", "hunter2x"),
        ("Authorization: Bearer {}", RANDOM),
        ("curl -u ines:{} https://x.example", "swordfish"),
    ],
)
def test_the_secret_goes_and_its_surroundings_stay(template, secret):
    masked = template.format(MASK)
    assert mask_secrets(template.format(secret)) == masked
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "My password is too short, and my password manager is 1Password.",
        "The secret: patience. The secret is 20 minutes of rest.",
        "The secret is WD-40 and the token was 2FA-protected.",
        "Secret: patience",
        "For me the secret = patience",
        "Credentials: PhD",
        "I forgot my password: what now?",
        'The secret is "slow and steady".',
        "Set max_tokens=512 and tokenizer: fast",
        "See APPLICATIONS and APPENDIX12345 for more.",
        "My server is at 203.0.113.7, see https://x.example:8080/a@b or mail a@x.example",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "PASSWORD=${DB_PASSWORD}\ntoken = os.environ['TOKEN']\npassword = getpass()",
        "A task-force-of-considerable-size-and-importance met.",
        "Пароль забыт. パスワードを忘れた。",
    ],
)
def test_ordinary_text_survives(text):
    assert mask_secrets(text) == text


def test_titles_are_masked_too(tmp_path):
    key = "ghp_" + RANDOM[:36]
    conversation = read_one(tmp_path, [chatgpt("c", f"use {key}", title=f"Why {key} fails")])
    assert (conversation.title, said(conversation)) == (f"Why {MASK} fails", [f"use {MASK}"])
