#include "scanner/text/url.h"

#include "scanner/base/digest.h"

#define TOKEN_MIN 16
#define PLAIN_VALUE_MAX 40
#define NAME_MAX_LEN 64

static size_t scheme_length(const char *text)
{
	size_t n = 0;

	while (is_alnum(text[n]) || is_one_of(text[n], "+.-"))
		n++;
	return n && span_starts(span_of(text + n), "://") ? n + 3 : 0;
}

bool url_is(const char *text)
{
	return scheme_length(text);
}

static void add_lower(struct buf *out, struct span s)
{
	for (size_t i = 0; i < s.n; i++)
		buf_addc(out, (char)(s.p[i] | (is_alpha(s.p[i]) ? 32 : 0)));
}

static size_t until(struct span s, const char *stops)
{
	size_t n = 0;

	while (n < s.n && !is_one_of(s.p[n], stops))
		n++;
	return n;
}

static bool has_token_prefix(struct span s)
{
	struct span rest = span_of("ghp_ gho_ ghs_ ghu_ github_pat_ glpat- sk- "
				   "sk_ xoxb- xoxp- AKIA AIza eyJ hf_ npm_");
	struct span prefix;

	while (span_cut(&rest, ' ', &prefix))
		if (s.n >= TOKEN_MIN && span_eq(span_take(s, prefix.n), prefix))
			return true;
	return false;
}

/* A long run of letters and digits, mixed as no word or number is. */
static bool looks_random(struct span s)
{
	size_t run = 0, digits = 0, upper = 0;

	for (size_t i = 0; i < s.n; i++) {
		if (!is_alnum(s.p[i])) {
			run = digits = upper = 0;
			continue;
		}
		run++;
		digits += is_digit(s.p[i]);
		upper += is_alpha(s.p[i]) && !(s.p[i] & 32);
		if (run >= TOKEN_MIN && digits < run &&
		    (digits >= 2 || upper * 3 > run))
			return true;
	}
	return has_token_prefix(s);
}

static bool is_commit(struct span s)
{
	for (size_t i = 0; i < s.n; i++)
		if (hex_value(s.p[i]) < 0)
			return false;
	return s.n == 40;
}

static bool names_secret(struct span name)
{
	static const char *const parts[] = {
		"key",	  "token",  "secret", "pass",  "pw",
		"auth",	  "sig",    "sess",   "cred",  "jwt",
		"bearer", "cookie", "ticket", "nonce",
	};
	struct buf lower = { 0 };
	bool found;

	add_lower(&lower, name);
	found = str_in(buf_str(&lower), "code sid otp pin state hmac sas tok");
	for (size_t i = 0; i < LEN(parts); i++)
		found = found || span_has(buf_span(&lower), parts[i]);
	buf_release(&lower);
	return found;
}

/*
 * A random segment may be a token or a document's id. A few bits of its hash
 * keep two documents apart and give no token away.
 */
static void add_path(struct buf *out, struct span path)
{
	struct span before = { 0 };

	while (path.n) {
		struct span part = span_take(path, until(path, "/"));
		bool pinned = is_commit(part) && !names_secret(before) &&
			      !span_has(before, "hook");

		if (looks_random(part) && !pinned) {
			struct digest d = digest_of(part);

			buf_addf(out, "REDACTED-%.4s", digest_hex(&d).s);
		} else {
			buf_add(out, span_take(part, until(part, ";")));
		}
		buf_add(out, span_take(span_skip(path, part.n), 1));
		path = span_skip(path, part.n + 1);
		before = part;
	}
}

static void add_parameter(struct buf *out, struct span parameter)
{
	struct span name = span_take(parameter, until(parameter, "="));
	struct span value = span_skip(parameter, name.n + 1);

	if (looks_random(name) || name.n > NAME_MAX_LEN) {
		buf_adds(out, "REDACTED");
		return;
	}
	buf_add(out, span_take(parameter, name.n + 1));
	/* A value that holds a URL of its own may hold that URL's secrets. */
	if (names_secret(name) || looks_random(value) ||
	    value.n > PLAIN_VALUE_MAX || until(value, "=@") < value.n ||
	    span_has(value, "%3D") || span_has(value, "%40"))
		value = span_of(value.n ? "REDACTED" : "");
	buf_add(out, value);
}

/* People leave a '/' or '#' in a password unescaped, and curl may take it. */
static size_t user_length(struct span rest)
{
	struct span host = span_take(rest, until(rest, "/?#"));
	struct span port = span_skip(host, until(host, ":") + 1);
	const char *at;
	int64_t number;

	if (span_has(host, ":") && !span_has(host, "@") && host.p[0] != '[' &&
	    !span_number(port, &number))
		host = rest;
	at = host.n ? memrchr(host.p, '@', host.n) : NULL;
	return at ? (size_t)(at + 1 - host.p) : 0;
}

char *url_redact(const char *url)
{
	struct span rest = span_of(url);
	struct buf out = { 0 };
	size_t n = scheme_length(url);

	add_lower(&out, span_take(rest, n));
	rest = span_skip(rest, n);
	rest = span_skip(rest, user_length(rest));
	rest = span_take(rest, until(rest, "# \t\r\n"));
	n = until(rest, "/?");
	add_lower(&out, span_take(rest, n));
	rest = span_skip(rest, n);
	n = until(rest, "?");
	add_path(&out, span_take(rest, n));
	for (rest = span_skip(rest, n); rest.n; rest = span_skip(rest, n)) {
		buf_addc(&out, rest.p[0]);
		rest = span_skip(rest, 1);
		n = until(rest, "&;");
		add_parameter(&out, span_take(rest, n));
	}
	return buf_detach(&out);
}
