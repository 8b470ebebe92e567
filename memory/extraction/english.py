"""English phrases for each cue: lower case, without apostrophes, with "'re" and "'ll" spelt out."""

from .cues import Vocabulary

_ACT = """(use|run|write|add|put|keep|make|ask|check|commit|push|merge|rebase|squash|delete|remove|edit|touch|modify
    |change|update|create|include|import|call|prefer|start|end|finish|wait|show|tell|give|answer|reply|respond|explain
    |read|test|log|print|store|return|throw|raise|catch|wrap|pass|set|pin|install|deploy|release|open|follow|name|prefix
    |format|lint|mock|skip|assume|guess|hardcode|force|force-push|amend|bump|leave|go|do|be|let|send|expose|access
    |mention|suggest|sign|tag|branch|build|validate|verify|confirm|document|handle|swallow|disable|overwrite|rewrite
    |generate|link|list|say|apologize|rely|look|search|work|target|escape|quote|sort|cite|reference|stage|specify
    |define|declare|introduce|treat|try|take|ensure|consult|double|provide|ship|drop|query|paste|clean|restart|kill
    |rename|move|copy|save|reuse|duplicate|export|extend|inline|split|group|order|place|cast|convert|silence|suppress
    |ignore|bypass|trust|invent|fabricate|fake|stub|simulate|publish|upgrade|downgrade|migrate|reset|revert|truncate|wipe
    |execute|launch|compile|review|plan|think|stick|stay|favor|favour|choose|pick|default|fall|hard|comment|annotate
    |translate|speak|talk|address|summarize|summarise|report|inform|notify|flag|warn|mark|label|record|share|leak|mix
    |mutate|activate|pull|fetch|sync|stash|apply|attempt|proceed|refer|respect|match|maintain|preserve|consider|aim|cd)"""
_DOING = """(using|adding|putting|writing|making|creating|asking|saying|telling|apologizing|apologising|suggesting
    |committing|pushing|including|explaining|summarizing|summarising|repeating|touching|changing|generating|leaving
    |wrapping|calling|ending|starting|reformatting|rewriting|giving|mocking|guessing|inserting|appending|being
    |running|assuming|hardcoding|overengineering|over-engineering|complicating|deleting|removing|editing|renaming
    |mentioning|printing|inventing|agreeing|praising|offering|recommending|defaulting|importing|casting|skipping)"""
_PROJECT = "(repo|repository|project|codebase|code base|monorepo|team|company|org|app|service|package|library|site)"
_WORK = "(project|projects|repo|repos|codebase|language|code|session|sessions|conversation|conversations|chat|chats)"
_LANGUAGE = "(english|chinese|german|french|spanish|portuguese|japanese|korean|russian|italian|dutch|polish|mandarin)"
_DAY = "(monday|tuesday|wednesday|thursday|friday|saturday|sunday)"
_SYSTEM = """(database|db|backend|frontend|api|stack|server|servers|ci|pipeline|infra|cluster|prod|production|staging
    |users|customers|clients|team|tests|docs|branch|deploys|releases|builds|logs|config|secrets|auth|app|product)"""

# Shorthand and common slips, by the word that was meant.
RESPELLINGS = {
    slip: word
    for word, slips in {
        "always": "allways alwasy alwyas alway alwys",
        "never": "nver nevr neve",
        "remember": "remeber rember remmeber remembr",
        "prefer": "prefere perfer preffer",
        "please": "pls plz plase pleas",
        "should": "shoudl shoud shuld",
        "dont": "dnt donot dotn",
        "just": "jsut",
        "think": "htink thnik",
        "you": "u",
        "your": "ur",
    }.items()
    for slip in slips.split()
}

VOCABULARY: Vocabulary = {
    "henceforth": f"""from (now|here|today|this point) (on|onwards|onward|forward); (going|moving) forward; henceforth;
        (in|for) (all|any|every) future; ^in future; for future ({_WORK[1:-1]}|work|commits|prs|changes|tasks);
        for the rest of (this|the) project; as a (general|) rule; as we (go|progress);
        (ever|never) again; for good ,; permanently ,; ^starting (now|today);
        ^from now; here on out; for the future ,; (in|for) (the|) future (,|) (please|always|dont|do not|use|make sure)""",
    "later": "^in the future; next time; from then on; ^by default; for the whole",
    "memo": """^remember (that|this|:|,|we|i|my|our|the|you|all|always|never); ^memorize; (please|always) remember;
        for future reference; (note|remember this|remember that) for (next time|later|the future); note to self;
        ^(save|add|commit|put) (this|that|) (to|in) (your|) memory; ^make a (mental|) note; for the record;
        for posterity; (so|before) (we|i) (dont|) forget; write (this|that) down; ^(something|one thing) to remember;
        ^(dont|do not|never) forget (that|we|i|our); ^i remind you; worth (remembering|writing down)""",
    "background": """fyi; for (context|background|reference|your information); (some|quick|bit of) (context|background);
        ^(context|background|note|reminder|important|nb|psa) (:|,); heads up; (just|) so you know; note that; btw;
        (keep|bear|have) in mind; be aware; you should know; by the way; remember to; reminder that""",
    "convention": """(house|team|ground|hard|standing|golden|general|firm|project|repo) (rule|rules|convention|policy);
        (our|my) (rule|rules|convention|conventions|policy|standard|style|preference) (is|are|here|:|for);
        the (rule|convention|policy|standard) (is|here|:); ^(new|one|) (rule|convention|policy) (:|is); by convention;
        standing (thing|things|instruction|instructions|order|preference|request); non-negotiable; non negotiable;
        no exceptions; rule we have; is (the|our) source of truth; (main|overriding|prime) directive; rule of thumb; off limits;
        (is|are) (banned|forbidden|off-limits|mandatory); (thats|that is) how (we|i); company policy; pet peeve;
        (a|as a) general (thing|preference); (our|team) (style guide|conventions); applies (to|everywhere); the norm;
        (british|american|us|uk) (english|spelling); is a (must|hard requirement); (team|our) (policy|standard|practice);
        ^as a (general|) (rule|principle); (our|my|guiding|core|general) (principle|philosophy); general thing with me;
        (thats|that is|its) (the|our|a) (rule|policy|convention|standard)""",
    "absolute": f"""^(always|never) {_ACT}; ^(always|never) (,|ever); ^(dont|do not) ever; under no circumstances;
        (you|we|claude|cursor|ai|agent|agents) (should|must|need to|have to|are to) (always|never);
        (want|need|like|expect) you to (always|never); i (never|always) want; i (dont|do not) ever want;
        (sure|remember) (to|you) (always|never); (can|could) you (please|) (always|never); at all times;
        (should|must|shall) (never|not ever) (use|commit|push|edit|modify|touch|run|access|hardcode|import);
        (and|so|to) (always|never) (use|run|commit|push|ask|write|check|update); i told you (to|) (always|never)""",
    "recurring": """(whenever|every time|everytime|each time|any time|anytime) (you|we|i ask|i say|i tell);
        when (you|we) (write|add|make|create|commit|change|edit|touch|finish|open|run|review|explain|give|answer);
        when (writing|adding|making|creating|committing|editing|reviewing|explaining|building|in doubt|unsure|i say);
        (before|after) (every|each|any); ^ask (me|) (first|before); (per|each|every) (commit|pr); before (you|) (commit|committing|commiting|push|pushing|merging|opening);
        before (writing|making|changing) any; (if|when) (you are|youre) (unsure|not sure); when i ask;
        (every|each) (single|) time; keep (it|them) (updated|up to date|in sync); as much as possible;
        (whenever|wherever|where) possible; without asking; unless (i|explicitly) (ask|say|tell|explicitly|specifically|asked|told|approve|request);
        until i (say|tell|approve|confirm);
        when i tell you; (after|when) (making|finishing|changing|modifying|implementing|fixing) (any|a|changes|code);
        (on|for|with) (any|every) (change|significant|new|feature|release); before (releasing|deploying|showing|you tell|you say)""",
    "general": f"""^(all|every|any|each); everywhere; across the (board|{_PROJECT[1:-1]}); (all|every|any) new;
        ^(new|) (commits|branches|prs|migrations|timestamps|dates|amounts|ids|secrets|commit messages|branch
        names|pr titles|money|prices|bugfixes|components|endpoints|errors|strings|comments|imports); ^only; ^(anything|everything|nobody|no one);
        (whole|entire) (codebase|repo|project)""",
    "invariant": "always; never; ever",
    "codify": """(claude.md|agents.md|agent.md|gemini.md|cursorrules|copilot-instructions.md); (cursor|project|agent) (rule|rules);
        (to|in|into|update) (your|the|my|our|) (memory|memories|rules); (your|agent|copilot) instructions; (a|new) memory""",
    "here": f"""in our code; (prs|commits|tests|branches|everything|convention|rule) here;
        (in|for|on|across|throughout) (this|our) (whole|entire|) {_PROJECT}; around here; ^(this|our) {_PROJECT};
        (this|the) (repo|project|codebase) (uses|is|has|doesnt|does not|targets|follows); project-wide; repo-wide;
        ^here we; on my team; here , not; we (squash|rebase|use) (merge|) here;
        (this|it) is a (tabs|pnpm|bun|uv|yarn|typescript|greenfield); (in|for) our (db|database|api|apis|tests|stack|setup)""",
    "personal": f"""(all|any|every) (of|) my {_WORK}; (in|on|for|across) (all|any|every) {_WORK}; on everything;
        (whatever|whichever|regardless of|no matter) (the|what|which|) (project|repo|language); you write for me;
        (anything|everything|any code) you write; ^in general; personally; at work; (all|any of) my machines;
        about me; (bugs|annoys) me; your (messages|replies|answers|responses); when you talk;
        (talk|talking|speak|working|work) (with|to) me; not just (this|here|in this); in my commits; (how|way) i (work|like|want); everywhere i;
        (im|i am) a visual; i learn; with me; (give|show) me (full|whole|complete)""",
    "instruct": """^(use|keep|write|prefer|put|follow|stick|ask|run|name|prefix|default to|treat|favor|favour|answer
        |reply|respond|explain|give|tell|show|be|include|wait|start|check|call|commit|format|squash|pin|assume|lead);
        ^(just|only) (use|give|show|comment|write); make sure; be sure to; ensure""",
    "prohibit": """^(dont|do not|avoid|skip|no); (must|should) not; mustnt; (not|isnt|arent) allowed; to avoid;
        (i|we|you) (dont|do not) (want|edit|touch); (cant|cannot) use; hands off; shouldnt""",
    "oblige": """must; (has|have) to; (needs|need) to (be|stay|go|have|pass|run|work); (is|are) required; requires;
        (go|goes) (through|in|into|under); (belong|belongs) in; (stay|stays) (in|at|on); (gets|needs) (a|an);
        can never""",
    "should": "should; supposed to; we need to; ought to",
    "wish": "(i|we) (really|just|) (want|would like|need you to|expect); id (like|love|rather|prefer); would rather",
    "cease": f"""^(stop|quit) {_DOING}; you (please|) stop {_DOING}; ^no more; ^enough with;
        ^(drop|cut|skip|lose) the (preamble|emojis|emoji|apologies|flattery|fluff|pleasantries); ^(dont|do not) keep {_DOING}""",
    "nagging": """you (keep|always|constantly); i (told|keep telling|already told|have told) you; ive told you;
        how many times; (second|third|fourth|last) time; (as|like) i said; (tired|sick) of; ^again; i keep having;
        (why|why do|why did|why are) you (keep|still); (twice|three times) now; ive (said|asked); i (already|just) said;
        you (did it|are doing it|forgot) again; again ?; once again; for the (nth|hundredth|millionth) time;
        i said no""",
    "reserved": """(ill|i will|i can|let me) (do|run|test|commit|push|build|start|handle|check|deploy|merge|apply|review)
        (it|that|them|those|this|) (myself|manually); (i|ill|i will) (do|handle|run) (that|those|the commits); leave (that|it|those) to me;
        (i|i always) have (it|one) running; (its|is) (already|always) running; (by|it|them|that) myself;
        yourself""",
    "unwanted": """(i|we) (definitely|really|just|) (dont|do not) (want|need) (any|to have any|to use|to support|to maintain|you to ever);
        (i|we) (want|would like|try|prefer) to avoid; (id|i would) like to avoid; i refuse to; (we|i) (dont|do not) care about;
        (no|dont need|do not need|need for|worry about|care about) (backward|backwards|back|legacy) (compatibility|compat|support)""",
    "contrast": """, (not|never); instead of; rather than; and not; but not; only; not the;
        over (a|an|the|using); (rather|prefer) (use|have|not)""",
    "manner": f"""(answer|answers|reply|replies|respond|talk|speak|write) (to me|me|back|) (only|always|) in {_LANGUAGE};
        (your|keep) (answers|replies|responses|explanations);
        ^be (concise|brief|terse|blunt|direct); answer first; ^(no|skip the) (preamble|emojis|emoji|fluff|flattery);
        (put|give|with) the (answer|conclusion) first; (give|show|send) me (the|) (full|whole|complete) (files|file) when;
        ^(always|please always) (answer|reply|respond)""",
    "practice": """^(we|our team|my team|the team|everyone|here we) (only|always|never|also|all|usually|dont|do not|)
        (use|uses|deploy|ship|release|follow|squash|rebase|pin|host|store|target|support|track|mock|keep|write|run
        |commit|merge|branch|name|prefix|allow|manage|develop|indent|log|review|lint|format|tag|wrap|validate|document|generate|return
        |rely on|version|work in|work off|put);
        ^we (always|never); ^we (do all|dont do|do not do|are on|are a|are an|standardize|standardise);
        ^(we are|were) (not|only) using; ^we (got rid of|no longer use|stopped using); (repo|project|codebase|team) (only|) (uses|follows|targets);
        ^(we are|were) (just|now|currently|already) using; ^we (dont|do not) (support|allow|need to support);
        ^we (prefer|avoid|require|enforce|treat|test|build with|dropped|maintain); (repo|project|codebase) is (pnpm|bun|uv|yarn|npm)""",
    "ours": f"""^(our|my) (main|default|production|) {_SYSTEM}; of our (users|customers); ^our (minimum|standard|target|baseline);
        ^(prod|production|staging|ci) (is|runs|uses|has|only|deploys); (every|all|any) (endpoint|service|table|package) we""",
    "taste": """^i (really|much|strongly|generally|usually|always|just|personally|) (prefer|hate|dislike|cant stand
        |despise|favor|favour); ^i (like|want|prefer) my; ^i (dont|do not|really dont) like (it when|when|having|using|long); my preference;
        ^id (much|) rather have; ^i like (it when|to keep|to see|to have|to review|having|small|short); (im|i am) not a fan of; drives me;
        ^(id|i would|i) (much|always|generally|) rather (have|use|see|keep|you|get); ^(id|i would) much rather; ^i (dont|do not) like;
        ^i (like|love) (using|working with|clean|simple|explicit|minimal); ^i (tend|like) to (use|write|prefer|avoid|work)""",
    "habit": """^i (only|mostly|mainly|usually|always|normally|generally|never|dont|do not|) (use|work on|work in|work
        from|work with|code in|develop on|develop in|write); ^(im|i am) on (a|an|) (mac|macos|macbook|windows|linux|wsl
        |wsl2|ubuntu|arch|fedora|nixos|debian|m1|m2|m3|m4); my (editor|shell|os|terminal|ide|machine|laptop|setup
        |daily driver|dev machine) (is|runs|has); ^i do (all|most of) my; ^i (usually|always|normally|never) (do|run|review|read|commit);
        ^(im|i am) (running|using|working|developing) (on|) (a|) (windows|linux|macos|mac|wsl|wsl2|ubuntu|arch|fedora|nixos|powershell
        |fish|zsh|neovim|vim|emacs); ^i dictate""",
    "self": """my (name is|names|background is|background|timezone is|time zone is|pronouns|role is|job is|day job);
        ^(you can|) call me; ^i go by; ^i (work|teach|study) (at|as|for); ^i (teach|study); (just|only) a hobby; my first (job|time with); ^i (lead|manage|maintain|own|run|head) (the|a
        |our) (team|platform|data|backend|frontend|infra|mobile|small); ^i (live in|come from|lead the|lead a);
        ^(im|i am) (pretty|very|still|totally|completely|fairly|quite|brand|red-green|red green|) (new to|colorblind
        |colourblind|color blind|colour blind|dyslexic|blind|deaf|based in|self-taught|self taught);
        (im|i am) (rusty|fluent); (im|i am) (most|more) (comfortable|familiar|experienced); screen reader; i have (adhd|dyslexia|rsi|low vision);
        my (first|native|second) language; years of experience; (ive|i have) been (writing|doing|programming|coding);
        (ive|i have) never (written|used|touched|programmed); i (cant|dont|do not) (really|) (code|program|read code);
        ^i (know|dont know|barely know) (very little|nothing about|much about|any); (im|i am) (learning|not technical);
        ^i (run|own) a (small|shop|business|company|studio|bakery|restaurant); where i live; (isnt|is not) my (first|native) language;
        (im|i am) the (only|sole|solo) (dev|developer|user|maintainer|engineer); i have (no|zero|little|minimal) (coding|programming) (experience|background);
        (im|i am) (not|not very|not super) (a coder|a programmer|technical)""",
    "self_is": "^(im|i am) (a|an|the|not a|mostly a|mainly a|just a|also a)",
    "role": """(developer|dev|engineer|programmer|designer|scientist|analyst|researcher|student|manager|lead|founder
        |cofounder|co-founder|cto|ceo|pm|architect|maintainer|beginner|newbie|novice|junior|senior|teacher|professor
        |freelancer|contractor|consultant|solopreneur|entrepreneur|sre|dba|devops|sysadmin|admin|tester|qa|owner|intern
        |hobbyist|coder|writer|phd|postdoc|accountant|doctor|nurse|lawyer|statistician|biologist|physicist|speaker)""",
    "decided": """(we|weve|we have|team) (finally|all|explicitly|already|) (decided to|decided on|decided that|decided against
        |decided not|settled on|agreed to
        |agreed on|chose|opted for|standardized on|standardised on); (we|weve) (picked|went with|landed on|dropped
        |ended up choosing|ended up with|ended up using|ended up going|voted|committed to|switched to|moved to|moved off|migrated to|migrated off|ruled out); (we are|were) (going with|sticking with
        |staying on|staying with|keeping|dropping|standardizing on|moving off); (decision|outcome|verdict) (is|was|made);
        final (decision|call|answer); ^(decided|settled|agreed) (:|,|on|to); (its|thats) (decided|settled|final);
        (i|ive|i have) (decided|settled) (on|against|to use|to go with|to keep|to drop); off the table; signed off;
        lock (it|that|) in; ^decision""",
    "choosing": """(lets|we will|ill|i will) (just|) (go with|stick with|use|stay with|switch to|standardize on);
        ^(go|going|stick|sticking) with; it is ,; (we are|were) (changing|switching|moving|migrating); in (favor|favour)""",
    "arrangement": """(runs|hosted|deployed|built|pinned|stuck) (on|at|to|with|behind); (we|they|all) run on;
        (lives|live|sit|sits) (in|at|under|on|next to); (is|are) (stored|kept|defined|managed|generated|handled|owned|maintained|written|run)
        (in|by|from|with|as|under); (is|are) (auto-generated|generated|vendored|read-only|deprecated|frozen|utc|in utc
        |in cents); (builds|deploys) (in|from|to|on); listens on; (default|main|trunk|release) branch is; owns the""",
    "state": "(is|are|has|uses|goes|lives|runs|gets|needs|means|holds|owns|allows|supports|comes|happens|takes)",
    "constraint": """(has|have|need|needs|must) (to|) (still|) (support|stay compatible|work offline|work on|run on);
        (cant|cannot|can not) (upgrade|update|be upgraded); (are|is) still on; no (internet|network) access; air-gapped;
        airgapped; (only|) (has|have) (no gpu|one gpu); (hipaa|gdpr|pci|soc2|compliance|legal|licence|budget);
        (rate|hard) limit; (capped|limited) (at|to); (free|paid) (tier|plan); quota; at most; (a|per) (day|minute|second);
        (we|they) (dont|do not) have (a|an|any); only (has|allows|supports);
        minimum supported; (has|have) to hold; (is|are) shared with""",
    "definition": """stands for; (we|i) call (it|them|that|the|these); when (i|we) say; (is|are) what we call; is our;
        refers to; (is|are) short for; (always|here|just) means; quoted means; internal name; codename;
        quoted (is a|is an|is the|in our)""",
    "purpose": f"""(this|our|the) {_PROJECT} is (a|an|for|used by); (we are|were|im|i am) building (a|an);
        this is (a|an) (internal|throwaway|personal|hobby|side|open source|legacy|research|prototype);
        (users|customers|audience) (are|is) (mostly|mainly|all|usually);
        this is a greenfield; (this|our) (tool|cli|product) is (for|to|meant|a|an); (there are|we have) no (real|) users""",
    "schedule": f"""every (other|second|) ({_DAY[1:-1]}|week|two weeks|month|sprint|night); on (mondays|tuesdays|wednesdays
        |thursdays|fridays|weekends); code freeze""",
    "lesson": """the hard way; (lesson|lessons) (learned|learnt|:|is|here); gotcha; (got|been) (burned|burnt|bitten);
        (bit|bitten|burned) (us|me); footgun; what (finally|actually) (worked|fixed); ^til; the trick (is|was);
        known (issue|quirk); ^(be|) careful with; ^(watch out|beware);
        (cost|took) (me|us) (hours|an hour|half a day|a day|two days|all); (note|noting) for next time; takeaway""",
    "cause": """root cause; (turns|turned) out; (cause|culprit|problem|issue|reason|bug|fix|solution|answer|catch) (was|is that|is the);
        figured (it|) out; found (it|the cause|the problem|the issue|the bug); (is|was|were) (caused by|because|due to);
        (happens|fails|failed|failing|broke) because; thats why; which is why""",
    "solved": """(fixed|solved|fixes|solves) it; (that|this) did it; (that|it|this|fix) (worked|works now); (works|working|fine
        |passing|passes|green|gone|fixed|stable|good) now; now (it|everything|) (works|passes); that was (it|the);
        (thats|is|its) (it|confirmed|solved|fixed); ^(confirmed|fixed|solved|works|worked); did the trick; went away;
        you were right; (is|are) gone; no more (errors|crashes|failures|timeouts); (fine|stable|green) (ever|) since;
        (hasnt|has not) (crashed|failed|happened)""",
    "remedy": """(i|ive|i have) (now|) (moved|switched|changed|set|added|replaced|pinned|wrapped|raised|removed|disabled
        |enabled|increased|fixed|made|bumped|updated); ^(setting|adding|switching|using|pinning|passing|moving|changing
        |disabling|switched|added|changed|set|add|pin|moved|replaced|fixed); (fix|solution|workaround) (is|was|:);
        (fixes|solves|avoids|resolves) (it|this|that|the); (need|needs|has|have) to; you need""",
    "reason": """because; otherwise; unless; or else; or it; or the; since; , so; so that; without; due to; cause;
        as (that|it|they); , (it|that|they) (ruins|breaks|break|makes|slows|messes|costs|causes|confuses)""",
    "pitfall": """silently; only (works|work|pass|passes) (if|when|with|on); (doesnt|does not|wont|will not) (work|support|pass|reload|start)
        (with|on|in|unless|without|if); (breaks|fails|hangs|crashes|deadlocks|locks|times out|out of memory|wont start) (if|unless|without|when);
        by default; (ignores|drops|truncates|caches|buffers|blocks|strips|swallows|overwrites|defaults to)""",
    "conduct": """(commit|commits|committing|pr|prs|branch|branches|push|merge|rebase|squash|changelog|comment|comments
        |docstring|docstrings|tests|testing|tdd|mock|mocks|mocking|stubs|stubbing|lint|linter|formatter|typecheck|tabs
        |spaces|indentation|semicolons|quotes|naming|camelcase|snake_case|kebab-case|imports|exports|dependency
        |dependencies|deps|migrations|type hints|types|annotations|emoji|emojis|summary|summaries|explanations|answers
        |replies|responses|messages|exceptions|ternaries|any type|library|libraries|diff|diffs|docs|documentation|readme|spec|plan|plans|ask me|approval|confirm|code|functions
        |classes|variables|abstractions|spelling|bullet|jargon|secrets|env|logging|main|master|sql|style|review
        |version number|bump|reformat|fallback|fallbacks|workarounds|hacks|hardcode|hardcoded|compatibility|abstraction|duplication|simplicity|maintainability
        |dev server|git|deploy|deploys|release|releasing|lockfile|logs|helpers|utils|frameworks|plugins|mcp|mcps|markdown|jsdoc);
        (new|writing a) (helper|util|dependency|package|endpoint|component)""",
    "tool": """(npm|pnpm|yarn|bun|deno|node|pip|uv|poetry|conda|cargo|maven|gradle|makefile|bazel|nix|brew|docker|podman
        |kubernetes|k8s|helm|terraform|ansible|aws|gcp|azure|vercel|netlify|heroku|cloudflare|fly.io|railway|nginx|git
        |github|gitlab|jenkins|jira|postgres|postgresql|mysql|mariadb|sqlite|mongodb|mongo|redis|kafka|rabbitmq|duckdb
        |clickhouse|dynamodb|bigquery|snowflake|elasticsearch|supabase|firebase|oracle|prisma|drizzle|sqlalchemy|python
        |typescript|javascript|js|ts|rust|golang|java|jdk|kotlin|swift|ruby|php|scala|elixir|react|vue|vue2|vue3|svelte
        |angular|next.js|nextjs|nuxt|django|flask|fastapi|rails|spring|laravel|flutter|tailwind|redux|zustand|graphql
        |grpc|pytest|unittest|jest|vitest|playwright|cypress|ruff|mypy|eslint|prettier|biome|vite|webpack|pandas|polars
        |pytorch|tensorflow|pydantic|zod|axios|lodash|vim|neovim|nvim|emacs|vscode|intellij|zsh|fish|bash|powershell
        |tmux|windows|linux|macos|mac|macbook|ubuntu|debian|centos|wsl|wsl2|android|ios|mybatis|lombok|utc|s3
        |toml|yaml|venv|pathlib|rspec|rubocop|gofmt|clippy|cmake|dotnet|xcode|swiftui|shadcn|trpc|sass|scss|jquery|turbo|gh)""",
    "team": "we; our; us; weve",
    "setting": """(prod|production|staging|server|servers|cluster|ci|customers|clients|company|team|vendor|hardware|gpu
        |ram|vpn|proxy|firewall|database|db|region|on-prem|legacy|upstream|monorepo)""",
    "product": """(button|buttons|page|modal|dialog|dropdown|popup|tooltip|sidebar|navbar|header|footer|icon|checkbox|form
        |top of|bottom of|banner|menu|tab|toast|spinner|click|clicks|clicked|scroll|hover|display|displayed|visible|font|bot|player);
        (the|a) user (should|can|must|is|has|clicks|sees|gets|logs); users (should|can|must); (it|they) (should|must
        |needs to|has to|will); (when|if|whenever) (the|a) user; so that (it|the|users); make it""",
    "particular": """(this|that|these|those) (one|file|files|function|method|test|tests|line|lines|bug|error|change
        |changes|commit|pr|branch|case|part|class|script|component|issue|fix|task|step|feature|query|approach
        |field|section|version|solution|idea|plan|draft|design|layout); (option|step|phase|line|item) (1|2|3|4|a|b|c|one|two); (see|the|as) (above|below);
        the (first|second|third|last|other|latter|former) (one|version|option|approach); one better; the same; the (latter|former); screenshot;
        (prefer|like|liked|love) (how|the way|the old|the previous|the new|what you|your); (commits|minutes) ago;
        earlier""",
    "question": """?; ^(what|how) (is|are|do|does|did|about|would|should|can|come|much|long|was|happens|happened);
        ^(whats|why|which one|who is|wheres|where is|where are|where do|is it|is there|is this|is that
        |are you|are there|are we|do you|do we|do i|does|did|should i|should we|shall|can i|can we|could we|would it
        |any idea|isnt|shouldnt|dont we|dont you)""",
    "request": "(can|could|would|will) you",
    "hedge": """maybe; perhaps; might; probably; (i|we) (think|guess|wonder|thought|suppose|assume|believe|could); what if;
        (im|i am) not sure; ^not sure; ^if (we|i); suppose; imagine; someday; eventually; considering; seems; wondering;
        thinking (about|of); (havent|have not|not) decided; leaning; ^(would|could) be; pretend; lets say; hopefully;
        likely; in theory; i feel like; i have the impression; afaik; iirc; unless i am""",
    "musing": """thinking (out loud|aloud); just (curious|wondering|brainstorming|an idea|a thought|kidding); hypothetically;
        (nothing|not) (is|) decided; spitballing; (scratch|forget|ignore) (that|what i said); role play; roleplay; jk""",
    "reported": """(he|she|they|someone|docs|doc|readme|article|post|reviewer|blog|guide|friend|coworker|colleague|it|boss|error
        |message|ticket|warning|comment|spec|page)
        (says|said|say|claims|suggests|suggested|recommends|thinks|prefers|wants|wrote|likes|insists); according to;
        i (read|heard); ^(he|she|his|her); ^they (use|always|never); you said; i never said; ^as (a|an) (user|admin|customer|visitor); (blog|linkedin) post; (tweet|essay|poem|story) about;
        that (says|reads); saying (that|to)""",
    "persona": """^you are (a|an) (senior|expert|helpful|highly|experienced|professional|world|staff|principal|ai|autonomous
        |specialized|skilled|code|software|coding|security); ^(act|acting) as; ^your (task|job|goal|role|mission) is;
        ^assume you are; ^you (are|have been) (tasked|given); (output|response) format :; ^implement the following""",
    "pasting": """^(here is|heres|here are|below is|below are); this is (the|their|what|from); pasted;
        pasting; (proofread|translate|summarize|summarise|reword|rephrase); (said|says|wrote|sent|replied|got this);
        (from|in) (their|the) (docs|readme|ticket|issue|email|wiki|reviewer); (review|bot|pr) (comment|comments|feedback);
        (following|this) (plan|spec|prompt|text|email|message|error|output|issue|feedback|ticket); (system|the) prompt;
        (sample|test|example|dummy|fake) (data|text|input); acceptance criteria; requirements""",
    "story": """(wanted|was|were|did|didnt|had|wasnt); (i|ive|i have|we) (just|already|) (tried|ran|went|made|added|changed|noticed
        |pushed|merged|tested|checked|updated|created|removed|deleted|found|saw); (looks|seems|sounds) (like|good)""",
    "past": """used to; (last|previous|old) (job|company|team|employer); back (then|when|in); previously; originally""",
    "one_off": f"""for (now|today|tonight|the moment|the time being|the demo); right now; this (time|once|session|week
        |afternoon|morning|run); today; tonight; tomorrow; yet; temporarily; temporary; at the moment; just to (see|test
        |check); (for|in) this (one|task|pr|change|commit|ticket|fix|answer|step|test); until {_DAY}; in a hurry;
        (undo|revert|remove) (it|this|that) (later|after|afterwards|right after); meanwhile;
        (dont|do not) (write|change|touch|edit|modify) (any|the|) (code|anything); no code changes; (look|review) first""",
    "trouble": """(is|are|its|im|am) still (failing|broken|seeing|getting|not); (i|im|i am|still) (get|got|getting|see|seeing);
        i (cant|cannot|dont) (see|find);
        (not|isnt|arent) working; ^(it|this|that) (fails|failed|crashes|doesnt|didnt|still); (always|keeps) (fails
        |failing|crashes|crashing|shows|returns); (is|are) (broken|down|wrong|missing|slow|failing|red); too (much|many|slow); this error; ^still;
        (fails|failed|failing) (because|since) (we|i|you); is inaccurate;
        (whenever|every time|everytime|each time) i (click|open|run|try|save|start|press|type|select|load|go|refresh|hit|restart|switch)""",
    "slip": "typo; (i|you) (just|) (forgot|hadnt|misread); my (bad|mistake|fault); sorry; missing (import|comma|bracket)",
    "task": """^(fix|add|remove|delete|update|change|create|implement|rename|refactor|move|revert|undo|rewrite|redo|swap
        |replace|adjust|find|look|take a look|have a look|try|go ahead|continue|proceed|finish|help|investigate
        |debug|build|generate|draft|set up|clean|switch|get|push|merge|open|bump|review|port|migrate|wire|drop|lets);
        ^(write|run|check|show|make|start|do|give|put|explain) (me|with|) (the|this|that|these|those|it|them); ^now;
        ^(can|could|would) you; ^next ,; (want|like) (your help|to add|to create|to change);
        ^convert (the|this|that|these|it|them)""",
    "aside": """^you (just|also|) (did|broke|added|used|put|wrote|hardcoded|forgot|missed|changed|left|made|keep);
        ^i (also|just|) (noticed|saw|see); ^(thanks|thank you|looks good|great|nice|perfect|cool|lol|ugh|wait|hmm)""",
    "backward": """^(that|thats|this is how|this is important|this is a rule|this is not|this goes|this applies|it|its|they|those|these are|same|which|otherwise|because
        |unless|except|only if|just for|only for|remember that|remember this|ever|got burned|we got burned|learned that|no exceptions)""",
    "pronoun": """(do|use|run|keep|make|change|fix|put|add|remove|leave|like|prefer|want|with|doing|touch|skip|hate|on|for)
        (it|them|those|this one|that one); (do|doing|like) (that|this); (it|done) (this|that) way;
        (note|notes|all|both|some|any) of (these|this|those)""",
    "assent": "^(yes|yeah|yep|yup|sure|ok|okay|agreed|correct|exactly|sounds good|good idea|go with|lets go with)",
    "denial": """(didnt|did not|doesnt|does not|hasnt|not) (work|help|fix|fixed|working|it|solved|sure); ^(no ,|nope|nah);
        still (fails|failing|broken|the same|happens|happening|crashes|not|getting|seeing|there); same (error|problem)""",
    "filler": """^(ok|okay|oh|also|and|so|please|btw|fyi|yes|yeah|yep|well|hey|hi|actually|again|seriously|then
        |but|just|anyway|however|alright|plus|um|hmm|look|from now on|going forward|in the future|in future|next time
        |remember|remember that|note that|keep in mind|for context|in general|in this repo|in this project|at work
        |personally|because|since|as a rule|heads up|by the way|for the record|in this codebase)""",
    "idiom": """never mind; as always; remember me; no (idea|problem|worries|need|luck|wait|thanks|rush|clue|way); dont worry;
        must (have been|be something); (dont|do not) (know|understand|see|think|remember); make sense; all (good|set
        |done|right|tests pass); call me (back|when|if); any (thoughts|questions|ideas|luck);
        (dont|do not) like (it|this|that|the|how|what|these|those|where|either|any of); whatever; never (worked|called|used|reached);
        (and|but|with) no; dont forget to""",
}
