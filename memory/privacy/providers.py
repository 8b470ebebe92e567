"""The shapes of the keys that services issue. Each pattern matches from the first character of a key."""

PROVIDERS = {
    "an Anthropic key": r"sk-ant-[\w-]{16}",
    "a Stripe key": r"[sr]k_(?:live|test|prod)_\w{10}|whsec_[\w+/]{16}",
    "an API key": (
        r"sk[-_](?:(?:proj|svcacct|admin|or-v1|lf)-[\w-]{16}|(?:[a-z]{2,8}-)?[a-zA-Z0-9]{16}"
        r"|(?=[\w-]{0,12}[A-Z])[\w-]{20})"
    ),
    "a GitHub token": r"gh[pousr]_[a-zA-Z0-9]{16}|github_pat_\w{20}",
    "a GitLab token": r"gl(?:pat|ptt|rt|dt|ft|oas|soat|cbt|imt|agent|ffct)-[\w.-]{16}|GR1348941[\w-]{20}",
    "an AWS key": r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}|ABSK[\w+/]{40}|amzn\.mws\.[0-9a-f-]{36}",
    "a Google key": r"AIza[\w-]{30}|ya29\.[\w.-]{20}|GOCSPX-[\w-]{20}|1//0[\w-]{30}",
    "an Azure secret": r"[\w.~-]{3}\dQ~[\w.~-]{31}",
    "a Slack token": r"xox[abceoprs][-.][\w.-]{10}|xapp-\d-[\w-]{10}",
    "a Discord token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27}",
    "a JSON web token": r"eyJ[\w-]{8,600}+=?=?\.[\w-]{2}",
    "a package registry token": (
        r"npm_[a-zA-Z0-9]{30}|pypi-Ag[\w-]{20}|rubygems_[0-9a-f]{40}|oy2[a-z0-9]{43}|dckr_[po]at_[\w-]{20}"
        r"|CLOJARS_\w{40}|AKCp[a-zA-Z0-9]{40}|cio[a-zA-Z0-9]{32}\b"
    ),
    "a model provider's key": (
        r"(?:hf|gsk|r8|api_org|fw|csk)_[a-zA-Z0-9]{24}|(?:xai|pplx|csk|fc|tvly(?:-dev|-prod)?)-[a-zA-Z0-9]{30}"
        r"|nvapi-[\w-]{30}|lsv2_(?:pt|sk)_\w{30}|pcsk_\w{30}|[0-9a-f]{32}\.[a-zA-Z0-9]{16}\b"
    ),
    "a mail service's key": (
        r"SG\.[\w-]{16,32}\.[\w-]{16}|(?:pub)?key-[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b|x(?:key|smtp)sib-[0-9a-f]{32}"
        r"|re_[a-zA-Z0-9]{8}_[a-zA-Z0-9]{24}"
    ),
    "a Twilio key": r"(?:SK|AC)[0-9a-f]{32}\b",
    "a shop or payment token": (
        r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}|sq0(?:atp|csp)-[\w-]{22}|EAA[AMC][a-zA-Z0-9]{50}|FLWSECK[\w-]{20}"
        r"|EZ[AT]K[a-zA-Z0-9]{50}|(?:shippo|rzp|duffel)_(?:live|test)_[\w-]{14}"
        r"|access-(?:sandbox|development|production)-[0-9a-f-]{36}"
    ),
    "a cloud provider's key": (
        r"do[opr]_v1_[0-9a-f]{40}|LTAI[a-zA-Z0-9]{12}|AKID[a-zA-Z0-9]{28}|AKLT[\w-]{20}|HRKU-[\w-]{30}|dapi[0-9a-f]{32}"
        r"|sb(?:p|_secret)_[\w-]{24}|pscale_(?:tkn|pw|oauth)_[\w.=-]{24}|(?:nfp|rnd|vc[pk])_[a-zA-Z0-9]{24}"
        r"|f(?:o1|m[12])_[\w+/-]{40}"
        r"|pul-[0-9a-f]{40}|\w{14}\.atlasv1\.[\w-]{40}|tskey-[a-z]{3,8}-[\w-]{16}|v1\.0-[0-9a-f]{24}-[0-9a-f]{40}"
        r"|[ps]k\.eyJ[\w-]{20}"
    ),
    "a secret manager's key": (
        r"hv[sbr]\.[\w-]{24}|dp\.(?:pt|st|ct|sa)\.[\w.-]{30}|ops_eyJ[\w+/]{20}|AGE-SECRET-KEY-1[A-Z0-9]{40}"
        r"|A3-[A-Z0-9]{6}-[A-Z0-9-]{30}"
    ),
    "a monitoring service's key": (
        r"sntry[su]_[\w+/]{30}|gl(?:c|sa)_[\w+/]{32}|NR(?:AK|JS|II|AA)-[\w-]{19}|dt0c01\.\w{24}\.\w{40}"
        r"|sq[uap]_[0-9a-f]{40}|phx_[a-zA-Z0-9]{30}"
    ),
    "a workplace tool's token": (
        r"AT(?:ATT|CTT)3[\w-]{30}|ATBB\w{24}|lin_(?:api|oauth)_\w{30}|(?:secret|ntn)_[a-zA-Z0-9]{40}|figd_[\w-]{30}"
        r"|PMAK-[0-9a-f-]{40}|pat[a-zA-Z0-9]{14}\.[0-9a-f]{64}|pat-(?:na|eu)\d-[0-9a-f-]{36}|sl\.[\w-]{100}"
        r"|sgp_[0-9a-f_]{40}|CCIPAT_\w{40}|bkua_[0-9a-f]{40}|tfp_[\w-]{40}|CFPAT-[\w-]{40}"
    ),
}
