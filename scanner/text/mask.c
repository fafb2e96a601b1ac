#include "scanner/text/mask.h"

#include <strings.h>

#include "scanner/base/utf8.h"
#include "scanner/text/secret.h"

/* How far a closing quote, or a variable's use, is looked for. */
#define LOOKAHEAD 256
/* More words than this are a sentence, which may be an instruction. */
#define PHRASE_WORDS_MAX 4
#define RANDOM_MIN 12

/* What a value's name, or its position, says about the value. */
enum secrecy {
	NOT_SECRET,
	/* As after "key" or "session", which mean many things. */
	SECRET_IF_RANDOM,
	SECRET,
	PASSWORD, /* a secret that may be a short number, or several words */
};

struct masker {
	struct buf *out;
	struct span line;
	size_t copied;	 /* the line up to this offset is in `out` */
	size_t examined; /* values before this offset have been judged */
	/* The previous word, and the name of the current command. */
	struct span previous, program;
	bool in_cookies, in_webhook;
	bool after_begin, in_private_key; /* PEM's markers */
};

static const char commands[] =
	"sh bash zsh dash ksh fish pwsh powershell cmd iex iwr irm eval exec "
	"source sudo doas su env xargs curl wget fetch nc ncat socat ssh scp "
	"rsync rm dd mv cp cat chmod chown kill reboot shutdown crontab python "
	"python3 perl ruby php node npx npm pnpm yarn bunx uvx pip pip3 pipx "
	"git docker kubectl make base64 install run";

/* What stands where a value would, in code and in documentation. */
static const char keywords[] =
	"true false yes no on off none null nil undefined required optional "
	"string str int number boolean bool any await new self this read write "
	"include omit same-origin token key secret password value flag option "
	"and or to is the " MASK;

static size_t count(struct span s, bool (*is)(int))
{
	size_t n = 0;

	for (size_t i = 0; i < s.n; i++)
		n += is(s.p[i]);
	return n;
}

static struct span skip_any(struct span s, const char *set)
{
	while (s.n && is_one_of(s.p[0], set))
		s = span_skip(s, 1);
	return s;
}

static size_t offset_of(const struct masker *m, struct span s)
{
	return (size_t)(s.p - m->line.p);
}

/* The rest of the line after a part of it. */
static struct span rest_after(const struct masker *m, struct span s)
{
	return span_skip(m->line, offset_of(m, s) + s.n);
}

static void hide(struct masker *m, struct span secret)
{
	size_t at = offset_of(m, secret);

	if (!secret.n || at < m->copied)
		return;
	buf_add(m->out, span_skip(span_take(m->line, at), m->copied));
	buf_adds(m->out, MASK);
	m->copied = at + secret.n;
}

/* The start of `s`, up to the first blank, shell operator or variable. */
static struct span literal_prefix(struct span s)
{
	size_t n = 0;

	while (n < s.n) {
		int next = n + 1 < s.n ? s.p[n + 1] : 0;
		int32_t c;
		size_t size = utf8_next(span_skip(s, n), &c);
		/* Latin, Greek and Cyrillic letters, all visible. */
		bool letter =
			(c >= 0xc0 && c < 0x250) || (c >= 0x390 && c < 0x480);

		if (!letter &&
		    (c <= ' ' || c > '~' || is_one_of(c, "\"'`\\|&;<>(){}[],")))
			break;
		if (c == '$' &&
		    (!n || is_upper(next) || is_one_of(next, "_{(")))
			break;
		n += size;
	}
	return span_take(s, n);
}

/* Is it a host, an IP address, a file's name or a member such as args.token? */
static bool is_dotted_name(struct span s)
{
	struct span name = span_word(s, "._-");
	struct span last = span_skip(name, span_find_last(name, ".") + 1);

	if (!last.n || (name.n < s.n && !is_one_of(s.p[name.n], ":/?")))
		return false;
	if (count(last, is_digit) == last.n)
		return !count(name, is_alpha);
	return last.n <= 24 && !count(last, is_digit) &&
	       !secret_shaped(last, RANDOM_MIN);
}

static bool starts_as_path_or_url(struct span s)
{
	struct span start = span_take(s, 64);

	return span_starts(span_skip(s, span_word(start, "+").n), "://") ||
	       span_starts(s, "./") || span_starts(s, "../") ||
	       span_starts(s, "~") || span_starts(s, "@/") ||
	       span_starts(s, "@~") ||
	       (span_starts(s, "/") &&
		!secret_shaped(span_word(span_skip(start, 1), "+"),
			       RANDOM_MIN));
}

/* Could the word be a command, an option, or a command's path or host? */
static bool may_be_executed(struct span word)
{
	struct span name = span_skip(word, span_find_last(word, "/") + 1);

	return span_in_any_case(word, commands) ||
	       span_in_any_case(name, commands) ||
	       starts_as_path_or_url(word) || span_has(word, "://") ||
	       is_dotted_name(word) || is_dotted_name(name) ||
	       (span_starts(word, "-") && !secret_shaped(word, RANDOM_MIN));
}

static bool is_placeholder(struct span s)
{
	bool is_variable = span_word(s, "_").n == s.n && span_has(s, "_") &&
			   !count(s, is_lower) && !secret_shaped(s, RANDOM_MIN);

	return is_variable || span_in_any_case(s, keywords) ||
	       span_in_any_case(span_take(s, 5), "your_ your-") ||
	       span_ends(s, "...") || !count(s, is_alnum) ||
	       (span_starts(s, "%") && (s.n == 2 || span_ends(s, "%")));
}

/* Is `s` unlike any word or identifier? */
static bool looks_random(struct span s)
{
	return (count(s, is_digit) && count(s, is_alpha) && s.n >= 6) ||
	       secret_shaped(s, RANDOM_MIN);
}

static bool name_ends(struct span name, const char *endings)
{
	struct span rest = span_of(endings), ending;

	while (span_cut(&rest, ' ', &ending))
		if (ending.n <= name.n &&
		    !strncasecmp(name.p + name.n - ending.n, ending.p,
				 ending.n))
			return true;
	return false;
}

static enum secrecy secrecy_of(struct span name)
{
	name = skip_any(name, "-");
	if (name.n > LOOKAHEAD || span_starts(name, "no-"))
		return NOT_SECRET;
	if (name_ends(name,
		      "password passwd passphrase _pass -pass _pwd _pw") ||
	    span_in_any_case(name, "pwd pw") || span_is(name, "pass"))
		return PASSWORD;
	if (name_ends(name, "token secret authorization credential credentials "
			    "_auth _pat apikey "
			    "api_key api-key accesskey access_key access-key "
			    "secretkey secret_key "
			    "secret-key privatekey private_key private-key") ||
	    span_ends(name, "_KEY") || span_is(name, "PASS"))
		return SECRET;
	return secret_named(name) ? SECRET_IF_RANDOM : NOT_SECRET;
}

/* Is the value run later, as in PASSWORD=halt; $PASSWORD? */
static bool is_expanded_later(const struct masker *m, struct span name,
			      struct span value)
{
	struct span rest = span_take(rest_after(m, value), LOOKAHEAD);

	while (rest.n) {
		rest = skip_any(span_skip(rest, span_find(rest, "$")), "${");
		if (span_eq(span_word(rest, "_"), name))
			return true;
	}
	return false;
}

/*
 * Hides a quoted value that holds blanks or operators: all of it if it is a
 * short phrase of harmless words, and otherwise only the pieces that look
 * random.
 */
static void hide_quoted(struct masker *m, struct span value, bool may_be_phrase)
{
	struct span rest = value, word;

	for (size_t n = 1; may_be_phrase && span_cut(&rest, ' ', &word); n++)
		may_be_phrase = n <= PHRASE_WORDS_MAX &&
				literal_prefix(word).n == word.n &&
				!may_be_executed(word);
	if (may_be_phrase) {
		hide(m, value);
		return;
	}
	for (rest = value; rest.n; rest = span_skip(rest, word.n + 1)) {
		bool expands =
			rest.p > value.p && is_one_of(rest.p[-1], "${(`");

		word = literal_prefix(rest);
		/* No variable's name has digits and both cases. */
		if (expands &&
		    !(looks_random(word) && count(word, is_digit) &&
		      count(word, is_upper) && count(word, is_lower)))
			continue;
		if (!may_be_executed(word) && !is_placeholder(word) &&
		    (looks_random(word) ||
		     (rest.p == value.p && word.n < rest.n &&
		      !is_space(rest.p[word.n]) &&
		      !span_in_any_case(word, keywords))))
			hide(m, word);
	}
}

/*
 * Hides the value that `rest` starts with. The value is `ambiguous` if it may
 * equally be the next word of a sentence, or an expression of a program.
 */
static void hide_value(struct masker *m, struct span name, struct span rest,
		       enum secrecy secrecy, bool ambiguous)
{
	struct span value, next;
	char quote[2] = "";

	if (span_starts(rest, "\\\""))
		rest = span_skip(rest, 1);
	if (rest.n && is_one_of(rest.p[0], "\"'`")) {
		/* A backtick quotes in prose, and runs a command after '='. */
		if (rest.p[0] != '`')
			quote[0] = rest.p[0];
		else if (!ambiguous ||
			 !looks_random(literal_prefix(span_skip(rest, 1))))
			secrecy = SECRET_IF_RANDOM;
		ambiguous = false;
		rest = span_skip(rest, 1);
	}
	value = span_word(span_take(rest, 16), "");
	if (span_in_any_case(value, "bearer basic token bot apikey") &&
	    span_starts(rest_after(m, value), " ")) {
		rest = skip_any(rest_after(m, value), " ");
		ambiguous = !name_ends(name, "authorization");
	}
	if (offset_of(m, rest) < m->examined || starts_as_path_or_url(rest))
		return;
	value = literal_prefix(rest);
	m->examined = offset_of(m, value) + value.n;
	next = rest_after(m, value);

	if (quote[0] && secrecy >= SECRET && !span_starts(next, quote) &&
	    !span_starts(next, "\\") &&
	    span_has(span_take(next, LOOKAHEAD), quote)) {
		value.n += span_find(next, quote);
		hide_quoted(m, value,
			    secrecy == PASSWORD &&
				    !is_expanded_later(m, name, value));
		return;
	}
	if (is_placeholder(value))
		return;
	while (!quote[0] && value.n && is_one_of(value.p[value.n - 1], ".:"))
		value.n--;
	if (may_be_executed(value) || is_placeholder(value) ||
	    span_starts(value, "=") ||
	    (next.n && is_one_of(next.p[0], "([") &&
	     !secret_shaped(value, RANDOM_MIN)))
		return;
	if (secrecy == SECRET_IF_RANDOM) {
		if (secret_shaped(value, RANDOM_MIN))
			hide(m, value);
		return;
	}
	if (count(value, is_digit) == value.n &&
	    value.n < (secrecy == PASSWORD ? 4 : 6))
		return;
	next = rest_after(m, value);
	ambiguous &= span_trim(span_take(next, LOOKAHEAD)).n &&
		     !is_one_of(next.p[0], "\"'");
	/* An argument, as in f(token=user_token). */
	ambiguous |= !quote[0] && next.n && is_one_of(next.p[0], ",)") &&
		     secret_named(value);
	if (looks_random(value) || count(value, is_digit) == value.n ||
	    (!ambiguous && !span_eq(value, name) &&
	     !is_expanded_later(m, name, value)))
		hide(m, value);
}

/* Hides the password of USER:PASSWORD, and the user too if that is a token. */
static void hide_login(struct masker *m, struct span login)
{
	struct span user = span_take(login, span_find(login, ":"));
	struct span password = span_skip(login, user.n + 1);

	if (literal_prefix(user).n == user.n && !may_be_executed(user) &&
	    secret_shaped(user, SECRET_MIN))
		hide(m, user);
	if (literal_prefix(password).n < password.n)
		hide_quoted(m, password, false);
	else if (!is_placeholder(password) && !starts_as_path_or_url(password))
		hide(m, password);
}

/* The start of `s`, up to a blank or one of `stops`. */
static struct span until(struct span s, const char *stops)
{
	size_t n = 0;

	while (n < s.n && !is_space(s.p[n]) && !is_one_of(s.p[n], stops))
		n++;
	return span_take(s, n);
}

/* `rest` follows "://". People leave a '/' or '#' in a password unescaped. */
static void hide_url_login(struct masker *m, struct span rest)
{
	struct span authority = until(rest, "/?#\\\"'`");
	struct span port = span_skip(authority, span_find(authority, ":") + 1);
	struct span host =
		span_skip(authority, span_find_last(authority, "@") + 1);
	bool cut_short;

	if (span_has(authority, "@"))
		/* A dotless host before another '@' is more password. */
		cut_short =
			port.n && !span_has(host, ".") &&
			!span_has(host, ":") && !span_is(host, "localhost") &&
			span_has(until(span_skip(rest, authority.n), "\\\"'`"),
				 "@");
	else
		cut_short = port.n && is_alpha(port.p[0]);
	if (cut_short)
		authority = until(span_take(rest, LOOKAHEAD), "\\\"'`");
	if (span_has(authority, "@"))
		hide_login(m, span_take(authority,
					span_find_last(authority, "@")));
}

static void hide_token(struct masker *m, struct span word)
{
	/* The rest of the word is judged too, so weaker prefixes are safe. */
	size_t prefix = secret_token_prefix(
		word,
		"sk- ghr_ rk_live_ whsec_ xoxa- xoxs- xapp- npm_ pypi- hf_ "
		"dop_v1_ shpat_ hvs. ya29. SG. ASIA "
		"AGE-SECRET-KEY- " TOKEN_PREFIXES);
	struct span body = span_skip(word, prefix);

	while (span_ends(body, "."))
		body.n--;
	if ((!prefix && !m->in_webhook) ||
	    span_in_any_case(m->previous, commands) || span_ends(word, "..."))
		return;
	/* If a token is part of a host name, keep the domain visible. */
	if (is_dotted_name(body) && count(body, is_upper))
		body = span_word(body, "_-");
	if (is_dotted_name(body))
		return;
	if (secret_shaped(body, SECRET_MIN) ||
	    (prefix && body.n >= SECRET_MIN && !is_placeholder(body) &&
	     (count(body, is_digit) || count(body, is_upper) ||
	      span_word(body, "").n == body.n)))
		hide(m, body);
}

/* Hides the value of an option such as curl's -u. False if `word` is none. */
static bool hide_option(struct masker *m, struct span word)
{
	struct span rest = rest_after(m, word), letters = span_skip(word, 1);
	struct span next = span_starts(rest, "=") ? span_skip(rest, 1)
						  : skip_any(rest, " \t");
	bool is_short = letters.n && letters.p[0] != '-';

	if (span_in_any_case(m->program, "curl http https xh")) {
		if (span_starts(letters, "u") && letters.n > 1)
			next = span_skip(m->line, offset_of(m, word) + 2);
		else if (!span_in(word, "--user --proxy-user --auth -a") &&
			 !(is_short && name_ends(word, "u")))
			return false;
		hide_login(m, until(span_take(skip_any(next, "\"'"), LOOKAHEAD),
				    next.n && is_one_of(next.p[0], "\"'")
					    ? "\"'"
					    : "\"'`;|&)"));
		return true;
	}
	if (span_in_any_case(m->program,
			     "mysql mysqldump mysqladmin mariadb sshpass") &&
	    span_starts(word, "-p") &&
	    (word.n > 2 || (rest.n && !is_space(rest.p[0]))))
		next = span_skip(m->line, offset_of(m, word) + 2);
	else if (!(span_in_any_case(m->program, "sshpass login") &&
		   span_is(word, "-p")) &&
		 !(span_is(m->program, "redis-cli") && span_is(word, "-a")))
		return false;
	hide_value(m, word, next, PASSWORD, false);
	return true;
}

/* As in "aws configure set aws_secret_access_key X" or "the password is X". */
static void hide_named_in_words(struct masker *m, struct span name)
{
	struct span rest = rest_after(m, name), value;
	enum secrecy secrecy =
		span_starts(rest, " ") ? secrecy_of(name) : NOT_SECRET;

	if (span_in_any_case(name, "key") &&
	    span_in_any_case(m->previous, "api access secret private license"))
		secrecy = SECRET;
	if (secrecy < SECRET)
		return;
	rest = skip_any(rest, " ");
	if (span_starts(rest, "is ") || span_starts(rest, "is: "))
		rest = skip_any(span_skip(rest, 2), ": ");
	value = literal_prefix(skip_any(rest, "\"'`"));
	if (value.n >= 8 && count(value, is_alpha) && looks_random(value) &&
	    (count(value, is_digit) > 1 || secret_shaped(value, RANDOM_MIN)))
		hide_value(m, name, rest, SECRET, true);
}

/* As in "<password>X</password>", or a table's "| token | X |". */
static void hide_marked_up(struct masker *m, struct span name)
{
	struct span rest = skip_any(rest_after(m, name), "`* ");
	bool tag = span_ends(span_take(m->line, offset_of(m, name)), "<") &&
		   span_starts(rest, ">");
	bool cell = span_starts(m->line, "|") && span_starts(rest, "|");

	if (!tag && !cell)
		return;
	rest = skip_any(span_skip(rest, 1), " ");
	if (secrecy_of(name) &&
	    (tag || looks_random(literal_prefix(skip_any(rest, "`")))))
		hide_value(m, name, rest, secrecy_of(name), cell);
}

/* As in "echo X | docker login --password-stdin". */
static void hide_piped(struct masker *m, struct span echo)
{
	struct span rest =
		span_take(rest_after(m, echo), 2 * (size_t)LOOKAHEAD);
	struct span reader = span_skip(rest, span_find(rest, "|"));

	reader = span_take(reader, span_find(reader, ";"));
	if (!span_has(reader, "--password-stdin") &&
	    !span_has(reader, "--with-token") && !span_has(reader, "sudo -S"))
		return;
	rest = skip_any(rest_after(m, echo), " ");
	if (span_starts(rest, "-n "))
		rest = skip_any(span_skip(rest, 2), " ");
	hide_value(m, echo, rest, PASSWORD, false);
}

/* Hides the word if it is a token, and whatever secret it introduces. */
static void read_word(struct masker *m, struct span word)
{
	struct span rest = rest_after(m, word), sign, value;
	enum secrecy secrecy;

	hide_token(m, word);
	if (span_starts(rest, "://")) {
		hide_url_login(m, span_skip(rest, 3));
		return;
	}
	if (span_starts(word, "-") && hide_option(m, word))
		return;
	if (span_in(word, "curl http https xh mysql mysqldump mysqladmin "
			  "mariadb sshpass login redis-cli") &&
	    span_starts(rest, " "))
		m->program = word;
	if (span_in(word, "echo printf"))
		hide_piped(m, word);
	m->in_webhook |=
		span_in(word, "hooks.slack.com webhooks api.telegram.org");
	if (span_in_any_case(word, "bearer") && span_starts(rest, " ")) {
		value = literal_prefix(skip_any(rest, " "));
		if (looks_random(value))
			hide_value(m, word, skip_any(rest, " "), SECRET, true);
		return;
	}

	sign = skip_any(skip_any(rest, "\\\"']*"), " \t");
	if (name_ends(word, "cookie") && span_starts(sign, ":")) {
		m->in_cookies = true;
		return;
	}
	secrecy = m->in_cookies && span_starts(rest, "=") ? SECRET : NOT_SECRET;
	if (!secrecy &&
	    (span_starts(word, "--") || (sign.n && is_one_of(sign.p[0], ":="))))
		secrecy = secrecy_of(word);
	if (!secrecy) {
		hide_named_in_words(m, word);
		hide_marked_up(m, word);
		return;
	}
	if (span_starts(rest, "=") && !span_starts(rest, "=>")) {
		hide_value(m, word, span_skip(rest, 1), secrecy, false);
	} else if (sign.n && is_one_of(sign.p[0], ":=")) {
		value = skip_any(skip_any(span_skip(sign, 1), "=>*"), " \t");
		/* ${TOKEN:-x} has a default, ${TOKEN:?x} a message. */
		if (span_starts(sign, ":-"))
			value = span_skip(sign, 2);
		if (!span_starts(sign, ":?") && !span_starts(sign, ":+") &&
		    !span_starts(sign, "::"))
			hide_value(m, word, value, secrecy, true);
	} else if (span_starts(rest, " ") || span_starts(rest, "\t")) {
		hide_value(m, word, skip_any(rest, " \t"), secrecy, false);
	}
}

/*
 * Hides the Base64 of a private key, on lines of its own or in one string with
 * \n in it. An excerpt may lack the BEGIN line, so a whole line of the width
 * that PEM or OpenSSH uses counts too. Returns the text after the key.
 */
static struct span hide_private_key(struct masker *m, struct span rest,
				    bool whole_line)
{
	while (rest.n) {
		struct span run, next;
		bool ends_line;

		rest = skip_any(rest, whole_line ? " \t\r\n\"'>+-" : " \t\r\n");
		if (span_starts(rest, "\\n") || span_starts(rest, "\\r")) {
			rest = span_skip(rest, 2);
			continue;
		}
		run = span_word(rest, "+/=");
		next = skip_any(rest_after(m, run), "\"', \r\n");
		ends_line = !next.n || span_starts(next, "\\") ||
			    span_starts(next, "-----END");
		if (!m->in_private_key) {
			if (!next.n && run.n >= 63 && run.n <= 70 &&
			    count(run, is_upper) && count(run, is_lower) &&
			    secret_shaped(run, SECRET_MIN))
				hide(m, run);
			break;
		}
		if (!run.n ||
		    !(secret_shaped(run, RANDOM_MIN) ||
		      (ends_line && (run.n >= 60 || span_ends(run, "=") ||
				     looks_random(run))))) {
			/* An encrypted key has headers before its Base64. */
			m->in_private_key =
				!rest.n ||
				span_in(run, "Proc DEK Version Comment");
			break;
		}
		hide(m, run);
		rest = rest_after(m, run);
		whole_line = false;
	}
	return rest;
}

static void mask_line(struct masker *m)
{
	struct span rest = m->line;

	hide_private_key(m, rest, true);
	for (;;) {
		struct span word;

		/* Skip whatever has been hidden. */
		rest = span_skip(m->line, MAX(m->copied, offset_of(m, rest)));
		if (!rest.n)
			break;
		word = span_word(rest, "_.-");
		if (!word.n) {
			char c = rest.p[0];

			m->in_cookies &= !is_one_of(c, "\"'`|&");
			m->in_webhook &= !is_space(c);
			if (!is_space(c))
				m->previous.n = 0;
			if (is_one_of(c, "|;"))
				m->program.n = 0;
			/* The n of \n is no part of the word after it. */
			rest = span_skip(rest,
					 span_starts(rest, "\\n") ? 2 : 1);
			continue;
		}
		if (span_is(m->previous, "PRIVATE") &&
		    (span_starts(rest, "KEY-----") ||
		     span_starts(rest, "KEY BLOCK-----"))) {
			m->in_private_key = m->after_begin;
			m->after_begin = false;
			rest = hide_private_key(
				m,
				span_skip(rest, span_find(rest, "-----") + 5),
				false);
			m->previous.n = 0;
			continue;
		}
		m->after_begin |= span_ends(word, "-----BEGIN");
		read_word(m, word);
		m->previous = word;
		rest = rest_after(m, word);
	}
	buf_add(m->out, span_skip(m->line, m->copied));
}

/* Moves the next line out of `text`. Here a lone CR ends a line too. */
static bool next_line(struct span *text, struct span *line)
{
	size_t n = 0;

	while (n < text->n && text->p[n] != '\n' && text->p[n] != '\r')
		n++;
	*line = span_take(*text,
			  n + 1 + span_starts(span_skip(*text, n), "\r\n"));
	*text = span_skip(*text, line->n);
	return line->n;
}

void mask_secrets(struct buf *out, struct span text)
{
	struct masker m = { 0 };
	struct span line;

	while (next_line(&text, &line)) {
		bool continued = span_ends(span_trim(m.line), "\\");

		m = (struct masker){ .out = out,
				     .line = line,
				     .program = continued ? m.program
							  : span_of(""),
				     .in_private_key = m.in_private_key };
		mask_line(&m);
	}
}

/* Maps whose values may be secret under any name. */
#define SECRET_MAPS "env environment set headers http_headers query_params"
/* A shorter value is a level, a port or a switch. */
#define SETTING_MIN 6

struct settings_masker {
	struct masker m;
	size_t map_column; /* of the key of a secret map; or SIZE_MAX */
	bool in_table;	   /* of TOML, that is such a map */
	bool after_option; /* such as --token, in a list of arguments */
};

static bool is_token(struct span word)
{
	for (struct span rest = word, run; rest.n;
	     rest = span_skip(rest, run.n + 1)) {
		run = span_word(rest, "");
		if (run.n >= RANDOM_MIN && count(run, is_digit) > 1 &&
		    count(run, is_alpha) > 1)
			return true;
	}
	return secret_shaped(word, SECRET_MIN);
}

/* Hides the value that `rest` starts with, if it is one harmless word. */
static void hide_setting(struct masker *m, struct span rest)
{
	struct span value = literal_prefix(skip_any(rest, " \t\"'"));
	struct span next = rest_after(m, value);

	if (span_starts(next, " ") && span_word(skip_any(next, " "), "-$/~.").n)
		return;
	if (value.n >= SETTING_MIN && !may_be_executed(value) &&
	    !is_placeholder(value) && !span_has(value, MASK))
		hide(m, value);
}

static void read_setting_word(struct settings_masker *s, struct span word)
{
	struct masker *m = &s->m;
	struct span sign = skip_any(rest_after(m, word), "\"' \t");
	bool is_key = sign.n && is_one_of(sign.p[0], ":=");

	if (s->after_option)
		hide_setting(m, span_skip(m->line, offset_of(m, word)));
	s->after_option =
		span_starts(word, "-") && !is_key && secrecy_of(word) >= SECRET;
	if (span_in(word, SECRET_MAPS) && span_starts(sign, "]"))
		s->in_table = span_starts(span_trim(m->line), "[");
	else if (span_in(word, SECRET_MAPS) &&
		 (is_key || span_starts(sign, ".")))
		s->map_column = MIN(s->map_column, offset_of(m, word));
	else if (is_token(word))
		hide(m, word);
	else if (is_key && !span_starts(sign, "://") &&
		 (s->in_table || s->map_column != SIZE_MAX))
		hide_setting(m, span_skip(sign, 1));
}

static void mask_setting_line(struct settings_masker *s)
{
	struct masker *m = &s->m;
	struct span rest = skip_any(m->line, " \t");

	/* YAML need not indent the items of a list. */
	if (span_trim(rest).n &&
	    offset_of(m, rest) + span_starts(rest, "- ") <= s->map_column)
		s->map_column = SIZE_MAX;
	s->in_table &= !span_starts(rest, "[");
	while (rest.n) {
		struct span word = span_word(rest, "_-");

		if (span_starts(rest, "${"))
			word = span_take(
				rest, span_word(span_skip(rest, 2), "_").n + 3);
		else if (span_starts(rest, "}"))
			s->map_column = SIZE_MAX;
		else if (count(word, is_alnum))
			read_setting_word(s, word);
		rest = span_skip(rest, MAX(word.n, 1));
		rest = span_skip(m->line, MAX(m->copied, offset_of(m, rest)));
	}
	buf_add(m->out, span_skip(m->line, m->copied));
}

void mask_settings(struct buf *out, struct span text)
{
	struct settings_masker s = { .map_column = SIZE_MAX };
	struct buf named = { 0 };
	struct span line;

	mask_secrets(&named, text);
	for (text = buf_span(&named); next_line(&text, &line);) {
		s.m = (struct masker){ .out = out, .line = line };
		mask_setting_line(&s);
	}
	buf_release(&named);
}
