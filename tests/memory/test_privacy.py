import base64
import random
import string
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lored.memory.privacy import REDACTED, find_secret, redact, refusal

BASE62 = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits


def made(length, alphabet=BASE62, seed=0):
    return "".join(random.Random(f"{length}{alphabet}{seed}").choices(alphabet, k=length))


def pem_line(kind, label="RSA PRIVATE KEY"):
    return f"-----{kind} {label}-----"


KEYS = {
    "sk-ant-api03-" + made(90): "an Anthropic key",
    "sk-proj-" + made(60): "an API key",
    "sk-" + made(32, HEX): "an API key",
    "sk_live_" + made(24): "a Stripe key",
    "ghp_" + made(36): "a GitHub token",
    "ghp_" + "a1" * 18: "a GitHub token",
    "github_pat_" + made(22) + "_" + made(59): "a GitHub token",
    "glpat-" + made(20): "a GitLab token",
    "AKIA" + made(16, UPPER): "an AWS key",
    "AIza" + made(35): "a Google key",
    "xoxb-" + made(12, string.digits) + "-" + made(24): "a Slack token",
    "eyJ" + made(30) + ".eyJ" + made(50) + "." + made(43): "a JSON web token",
    "npm_" + made(36): "a package registry token",
    "hf_" + made(34, string.ascii_letters): "a model provider's key",
    "SG." + made(22) + "." + made(43): "a mail service's key",
    made(32, HEX) + "-us14": "a mail service's key",
    "SK" + made(32, HEX): "a Twilio key",
    "shpat_" + made(32, HEX): "a shop or payment token",
    "dop_v1_" + made(64, HEX): "a cloud provider's key",
    "LTAI" + made(20): "a cloud provider's key",
    "hvs." + made(40): "a secret manager's key",
    "sqp_" + made(40, HEX): "a monitoring service's key",
    "lin_api_" + made(40): "a workplace tool's token",
    made(10, string.digits) + ":AA" + made(33): "a Telegram token",
    "$2b$12$" + made(53): "a password hash",
    made(40): "a random-looking key",
    made(13) + "/" + made(7) + "+" + made(18): "a random-looking key",
    made(36, string.ascii_lowercase + string.digits): "a random-looking key",
}
SURROUNDINGS = ["{}", "use {}.", "({})", '"{}"', "`{}`", "就是{}这个", "x={}", "a\\n{}\\n", "İİ {} b", "\ud800 {}"]

PASSWORDS = ["hunter2", "Tr0ub4dor&3x", "p@ss-w0rd!x", "Xk9#mP2$vL", "84629173", "s3cr3t_pw", made(14)]
WORDS = ["swordfish", "correct-horse-battery", "BlueTigerLamp"]
PLAIN_PLACES = [
    "DB_PASSWORD={}",
    "export PGPASSWORD={} && psql",
    "db:\n  password: {}\n  port: 5432",
    "db:\r\n  password: {}\r\n",
    "[db]\npassword = {}\n",
    "spring.datasource.password={}",
    '{{"password": "{}", "user": "app"}}',
    '{{\\"password\\":\\"{}\\"}}',
    "connect(user='app', passwd='{}')",
    "const dbPassword = `{}`;",
    'password: str = "{}"',
    "os.environ['SMTP_PASS'] = '{}'",
    "'password' => '{}',",
    "- name: DB_PASSWORD\n  value: {}\n",
    "<password>{}</password>",
    '<add key="Password" value="{}"/>',
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "**Password:** {}",
    "tool --password {} --verbose",
    "tool --password={}",
    "mysql -u root -p{} shop",
    "sshpass -p '{}' ssh box",
    "docker login -u me -p {}",
    "redis-cli -h box -a {} ping",
    "curl -s -u admin:{} box/api",
    "postgres://app:{}@db.internal:5432/shop",
    "redis://:{}@cache",
    "CREATE USER app IDENTIFIED BY '{}';",
    "ALTER ROLE app WITH PASSWORD '{}';",
    "The password is {}.",
    "my password for the staging database is {}",
    'the wifi passphrase is "{}" since Monday',
    "数据库密码是{}，别外传",
    "密码：{}",
    "服务器密码改成了 {}",
    "echo '{}' | sudo -S apt update",
    'echo "{}" | docker login -u me --password-stdin',
    "ldapsearch -D cn=admin -w {} -b dc=x",
    "root:{}@tcp(db:3306)/shop",
    "sqlplus scott/{}@orcl",
    'requests.get(url, auth=("ann", "{}"))',
    'DriverManager.getConnection(url, "root", "{}")',
    'psk="{}"',
]
LOOSE_PLACES = [
    "log in with password {} and look",
    "the root password is {} on both boxes",
    "I set the password to {} yesterday",
    "machine box login me password {}",
    "| password | {} |",
    "define('DB_PASSWORD', '{}');",
    'user.setPassword("{}")',
    "Password:\n{}\n",
    "账号 admin 密码 {} 登录",
    "密码{}就行",
    "process.env.DB_PASSWORD || '{}'",
    "new password -> {}",
    "the pw is {}",
    "password\xa0is\xa0{}",
    "密码还是{}",
]
FREE_PLACES = [
    "use {} as the password",
    "Password (for the admin account) is {}",
    "I rotated the password, it's now {}",
    "cy.get('[name=password]').type('{}')",
    "login with admin / {}",
    "{} 是数据库密码",
    "密码（测试环境）：{}",
]
TOKENS = [made(32, HEX), made(40, HEX), made(18), str(uuid.UUID(made(32, HEX)))]
TOKEN_PLACES = [
    "API_KEY={}",
    "DATADOG_KEY={}",
    "SECRET_KEY_BASE={}",
    "client_secret: {}",
    'apiKey: "{}",',
    "token = '{}'",
    "//registry.example/:_authToken={}",
    "X-Api-Key: {}",
    "Authorization: Bearer {}",
    '-H "Authorization: token {}"',
    "Cookie: theme=dark; sid={}",
    "https://api.example/v1?q=1&access_token={}&page=2",
    "https://blob.example/a?sv=1&sig={}",
    "https://{}@git.example/a.git",
    "https://hooks.slack.com/services/T01/B02/{}",
    "deploy --token {}",
    "aws configure set aws_secret_access_key {}",
    "my api key is {} thanks",
    "the token for the bot is {}",
    "here's the key: {}",
    "密钥是 {}",
    "token 是{}。",
    'os.getenv("API_KEY") or "{}"',
]
HARMLESS = [
    "the password field is required",
    "The password is required.",
    "The password is stored in the vault, and the token is case-sensitive.",
    "Password: must be at least 12 characters",
    "passwords are hashed with bcrypt; the password is 12 characters long",
    "token = get_token()",
    "max_tokens=4096",
    "total_tokens: 123456789",
    "password = request.form['password']",
    "login(user=user, password=password)",
    "login(password=entered)",
    "self.password = new_value",
    "def login(password: str, token: Optional[str] = None, api_key: SecretStr = None):",
    "api_key = os.environ.get('API_KEY')",
    "apiKey: process.env.OPENAI_API_KEY,",
    "API_KEY=$API_KEY PASSWORD=${DB_PASSWORD} TOKEN=$(cat token.txt)",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your key> SECRET=your-secret-here PASSWORD=******** TOKEN=",
    'headers = {"Authorization": f"Bearer {token}"}',
    'credentials = f"{user}:{password}"',
    'getpass("Password: ")',
    '"password": "Enter your password"',
    '["username", "password", "email"]',
    "password_file: /run/secrets/db",
    "PWD=/home/ann/src",
    "--- PASS: TestParse/empty_1 (0.00s)",
    "tests pass: 120/120",
    "pin to 1.2.3, and use the --password flag",
    "key = 'user_name'; sorted(rows, key=itemgetter(1))",
    "private_key: PKCS7PrivateKeyTypes,",
    "postgres://app:${PASSWORD}@db/shop and http://localhost:3000/@vite/client",
    "git@github.com:acme/orchard.git",
    "mysql -u root -p shop; mkdir -p a/b; docker run -p 8080:80 app",
    "Bearer authentication is used",
    "密码不能为空，密码是必填的，密码用 bcrypt 加密",
    f"fixed in commit {made(40, HEX)} and {made(7, HEX)}",
    f"image@sha256:{made(64, HEX)}",
    f"session_id: {uuid.UUID(made(32, HEX))}",
    f"/home/ann/.cache/{uuid.UUID(made(32, HEX))}/build/Release/x86_64/libFooBar2.so",
    f"https://github.com/Acme/Orchard/blob/{made(40, HEX)}/README.md",
    f'"integrity": "sha512-{base64.b64encode(made(64).encode()).decode()}"',
    f"golang.org/x/text v0.3.0 h1:{made(43)}=",
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{made(48)}",
    f"toolu_01{made(22)}",
    "AbstractSingletonProxyFactoryBean2 useIsomorphicLayoutEffect TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "task-management-dashboard-v2 sk-learn-compatible-estimator claude-sonnet-4-5-20250929",
    f"A file starts with {pem_line('BEGIN')} when it holds one.",
    "fixed the password reset in 9fceb02d1a; the password hasher is PBKDF2SHA256",
    "The password form is done. Build2041 has it",
    f"api key lookup failed for request id {uuid.UUID(made(32, HEX))}",
    "login with email/password, or echo $PASSWORD | sudo -S ls",
    "private methods, a <privateKey> tag",
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_a_key_is_taken_out_whole_wherever_it_stands(key):
    assert [redact(place.format(key)) for place in SURROUNDINGS] == [place.format(REDACTED) for place in SURROUNDINGS]
    assert find_secret(key) == KEYS[key]


def assert_only_the_secret_goes(place, secrets):
    assert {secret: redact(place.format(secret)) for secret in secrets} == dict.fromkeys(
        secrets, place.format(REDACTED)
    )


@pytest.mark.parametrize("place", PLAIN_PLACES)
def test_any_password_goes_where_the_place_is_plain(place):
    assert_only_the_secret_goes(place, PASSWORDS + WORDS)


@pytest.mark.parametrize("place", LOOSE_PLACES)
def test_a_password_that_is_no_word_goes_from_loose_prose(place):
    assert_only_the_secret_goes(place, PASSWORDS)


@pytest.mark.parametrize("place", FREE_PLACES)
def test_a_password_with_digits_goes_from_any_sentence_that_calls_it_one(place):
    assert_only_the_secret_goes(place, ["Winter2024!", "mango77tree", "Qz7!pL0v", "abc123456"])


@pytest.mark.parametrize("place", ["{} is the API key", "I made a new API key, which is now {}", "密钥我放这里了 {}"])
def test_a_hexadecimal_key_goes_from_any_sentence_that_calls_it_one(place):
    assert_only_the_secret_goes(place, [made(32, HEX), str(uuid.UUID(made(32, HEX)))])


@pytest.mark.parametrize("place", TOKEN_PLACES)
def test_a_named_token_goes_even_if_it_looks_like_a_hash(place):
    for token in TOKENS:
        redacted = redact(place.format(token))
        assert REDACTED in redacted
        assert token[:8] not in redacted and token[-8:] not in redacted


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_ordinary_code_and_prose_stay_readable(text):
    assert redact(text) == text
    assert find_secret(text) is None


def test_a_passphrase_with_spaces_and_quotes_goes_whole():
    assert redact('password = "purple monkey \\"dish\\" washer" # ok') == f'password = "{REDACTED}" # ok'
    assert redact("seed phrase: " + " ".join(made(5, "abcdef", n) for n in range(12))) == f"seed phrase: {REDACTED}"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n    ", " "])
@pytest.mark.parametrize("label", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
def test_a_private_key_goes_whole_or_cut_off(newline, label):
    begin, end = pem_line("BEGIN", label), pem_line("END", label)
    body = ["A" * 64, *(made(64, seed=n) for n in range(8)), "Zq9w=="]
    for lines in ([begin, *body, end], [begin, *body[:-1]], [*body[1:], end]):
        left = redact(f"Look: {newline.join(lines)}\n\nWhy does it fail?")
        assert left.replace(REDACTED, "").replace(newline.strip(), "").split() == [
            "Look:",
            "Why",
            "does",
            "it",
            "fail?",
        ]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>b</private> c <PRIVATE>d\ne</Private> f", "a <redacted> c <redacted> f"),
        ("a <private>b <private>c</private> d</private> e", "a <redacted> e"),
        ("a <private>b\nc", "a <redacted>"),
        ("a </private> b", "a </private> b"),
    ],
)
def test_private_spans_go(text, left):
    assert redact(text) == left


def test_nearly_every_generated_key_is_found_without_a_name():
    keys = [made(32, seed=n) for n in range(500)] + [made(40, BASE62 + "+/", seed=n) for n in range(500)]
    assert sum(redact(key) == REDACTED for key in keys) >= 985


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"always use {next(iter(KEYS))}", "an Anthropic key"),
        (f"the token is {REDACTED}", "redacted text"),
        ("docs are at https://example.org/docs", "a URL"),
        ("send reports to ann@example.org", "an email address"),
        ("my GitHub username is octo42", "an account"),
        ("测试账号是 tester01", "an account"),
        ("pay with " + " ".join(["4242"] * 4), "a card, phone or identity number"),
        ("call me on +1 415 555 0100", "a card, phone or identity number"),
        ("联系我13800138000", "a card, phone or identity number"),
        ("Use npm for now", "a sign of being temporary"),
        ("临时用一下 npm", "a sign of being temporary"),
        ("Use pnpm@9.1.0 and @types/node from now on", None),
        ("Login is handled by the gateway", None),
        ("Always delete temporary files after 2026-01-15", None),
        ("临时文件放在 build 目录", None),
    ],
    ids=range(15),
)
def test_capture_refuses_with_a_reason(text, reason):
    assert refusal(text) == reason


FRAGMENTS = [
    *("password", "API_KEY", "token", "密码", "是", " is ", "=", ": ", " ", "\n", '"', "'", "\\"),
    *("`", "@", "://", "/", "&", "(", ")", ".", "-", "x"),
    *("<private>", "</private>", REDACTED, "hunter2", "mysql -p", "Cookie: a=", "Bearer ", "İ"),
    *(pem_line("BEGIN"), pem_line("END"), made(12), *list(KEYS)[:6]),
]  # fmt: skip


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=14).map("".join))
def test_redacted_text_holds_no_secret_and_stays_as_it_is(text):
    redacted = redact(text)
    assert redact(redacted) == redacted
    assert find_secret(redacted) is None
    assert (redacted == text) == (find_secret(text) is None)


@pytest.mark.parametrize("unit", ["a", "key=", 'token="', "a1B", "://a:", "eyJ", "mysql ", "密码", pem_line("BEGIN")])
def test_a_secret_is_found_after_a_very_long_line(unit):
    key = "ghp_" + made(36)
    assert key not in redact(unit * (160_000 // len(unit)) + " " + key)


@pytest.mark.parametrize("text", ["the shared secret is {}", "user admin pwd {}"])
def test_a_password_under_a_casual_name_is_redacted(text):
    assert redact(text.format("q4Lw8nRt")) == text.format("<redacted>")
    assert redact(text.format("unknown")) == text.format("unknown")
