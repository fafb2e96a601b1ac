#include "scanner/text/url.h"

#include "scanner/base/digest.h"
#include "scanner/base/percent.h"
#include "scanner/text/secret.h"

/* Random characters that count as a secret after a path part like /token/. */
#define EXPECTED_MIN 8
#define COMMIT_LENGTH 40
#define PLAIN_VALUE_MAX 40
#define NAME_MAX_LEN 64

struct redaction {
	struct buf out;
	/* Only for url_removed_values(). */
	struct strings *removed;
	bool tokens, unknown;
};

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

/* Replaces `out` with the text, less its percent escapes. */
static struct span unescaped(struct span s, struct buf *out)
{
	buf_resize(out, 0);
	percent_decode(out, s);
	return buf_span(out);
}

/* Spells each byte one way, whether or not it came escaped. */
static void add_canonical(struct buf *out, struct span s, bool in_query)
{
	struct buf scratch = { 0 };
	size_t start = out->n;

	percent_encode(out, unescaped(s, &scratch), in_query ? "/?&" : " /?&");
	for (size_t i = start; i < out->n; i++)
		if (out->p[i] == ' ')
			out->p[i] = '+';
	buf_release(&scratch);
}

/* Tracking parameters say who is asking, and not which page is wanted. */
static bool is_tracking(struct span name)
{
	return span_starts(name, "utm_") ||
	       span_in(name, "_ga _gl _hsenc _hsmi dclid fbclid gad_source "
			     "gbraid gclid gclsrc igshid mc_cid mc_eid mkt_tok "
			     "msclkid ref_src ref_url srsltid ttclid twclid "
			     "wbraid yclid");
}

/* Is all the random text in `s` commit ids, as in ID.patch or name@ID? */
static bool names_commit(struct span s)
{
	while (s.n) {
		struct span part = span_take(s, until(s, ".@"));
		size_t n = 0;

		while (n < part.n && hex_value(part.p[n]) >= 0)
			n++;
		if ((n != COMMIT_LENGTH || n != part.n) &&
		    secret_shaped(part, SECRET_MIN))
			return false;
		s = span_skip(s, part.n + 1);
	}
	return true;
}

/* Does a part of a URL embed user:password@host, or token=value? */
static bool holds_credentials(struct span s)
{
	size_t last = s.n;

	while (last && !is_one_of(s.p[last - 1], "=\""))
		last--;
	return span_has(span_skip(s, until(s, ":")), "@") ||
	       secret_named(span_take(s, last));
}

/* A stored URL is redacted again on lookup, and must come out the same. */
static bool is_redacted(struct span s)
{
	if (!span_starts(s, "REDACTED-") || s.n != strlen("REDACTED-0000"))
		return span_is(s, "REDACTED");
	for (size_t i = s.n - 4; i < s.n; i++)
		if (hex_value(s.p[i]) < 0)
			return false;
	return true;
}

/* Is a parameter of this name only ever a credential? `name` is lower case. */
static bool is_credential(struct span name)
{
	struct span rest =
		span_of("password passwd secret signature credential apikey "
			"accesstoken authtoken securitytoken privatetoken "
			"authorization bearer jwt");
	struct span part;

	while (span_cut(&rest, ' ', &part))
		if (memmem(name.p, name.n, part.p, part.n))
			return true;
	return span_in(name, "sig hmac pass pw pwd");
}

/* `name` is that of a parameter, or empty for a part of the path. */
static void note_removed(struct redaction *r, struct span name,
			 struct span value)
{
	struct buf letters = { 0 }, text = { 0 };

	if (!r->removed || is_tracking(name))
		return;
	add_canonical(&text, name, true);
	for (size_t i = 0; i < text.n; i++)
		if (is_alpha(text.p[i]))
			buf_addc(&letters, (char)(text.p[i] | 32));
	buf_addc(&text, '=');
	add_canonical(&text, value, name.n);
	if (!is_credential(buf_span(&letters)) &&
	    (r->tokens || !span_is(buf_span(&letters), "token"))) {
		/* A '*' stands for a variable whose value was not known. */
		if (is_redacted(value) || span_has(value, "*"))
			r->unknown = true;
		else
			strings_add(r->removed, buf_str(&text));
	}
	buf_release(&letters);
	buf_release(&text);
}

/*
 * Random text may be a token or a document's id. A few bits of its hash give no
 * token away, and keep most documents apart even without the store's key.
 */
static void add_stand_in(struct buf *out, struct span text)
{
	struct digest d = digest_of(text);

	if (is_redacted(text))
		buf_add(out, text);
	else
		buf_addf(out, "REDACTED-%.4s", digest_hex(&d).s);
}

static void redact_path(struct redaction *r, struct span path, bool raw_git)
{
	struct span before = { 0 };
	struct buf scratch = { 0 }, *out = &r->out;

	while (path.n) {
		struct span whole = span_take(path, until(path, "/"));
		struct span part = span_take(whole, until(whole, ";"));
		struct span plain = unescaped(part, &scratch);
		bool git = raw_git || span_has(part, "@") ||
			   span_in(before, "blob tree commit commits raw blame "
					   "archive compare src resolve +");
		size_t start = out->n;

		if (holds_credentials(plain))
			buf_adds(out, "REDACTED");
		else if (!(git && names_commit(plain)) &&
			 secret_shaped(plain, secret_named(before)
						      ? EXPECTED_MIN
						      : SECRET_MIN))
			add_stand_in(out, plain);
		else
			buf_add(out, part);
		if (is_redacted(span_skip(buf_span(out), start)))
			note_removed(r, span_of(""), part);
		buf_add(out, span_take(span_skip(path, whole.n), 1));
		path = span_skip(path, whole.n + 1);
		before = part;
	}
	buf_release(&scratch);
}

static bool is_public_id(struct span name, struct span value)
{
	return (span_in(name, "ref rev sha commit at") &&
		names_commit(value)) ||
	       (span_is(name, "list") && span_starts(value, "PL"));
}

static void redact_value(struct redaction *r, struct span name,
			 struct span value)
{
	struct buf scratch = { 0 }, *out = &r->out;
	size_t start = out->n;
	struct span plain = unescaped(value, &scratch);

	/* A value that holds a URL of its own may hold that URL's secrets. */
	if (plain.n > PLAIN_VALUE_MAX || until(plain, "=@") < plain.n ||
	    holds_credentials(plain))
		buf_adds(out, "REDACTED");
	else if (secret_shaped(plain, SECRET_MIN) && !is_public_id(name, plain))
		add_stand_in(out, plain);
	else
		buf_add(out, value);
	if (is_redacted(span_skip(buf_span(out), start)))
		note_removed(r, name, value);
	buf_release(&scratch);
}

/* Adds the first parameter of `query` and returns its length. */
static size_t redact_parameter(struct redaction *r, struct span query)
{
	struct span parameter = span_take(query, until(query, "&;"));
	struct span name = span_take(parameter, until(parameter, "="));
	struct span value = span_skip(parameter, name.n + 1);
	struct buf scratch = { 0 }, *out = &r->out;
	struct span plain = unescaped(name, &scratch);
	size_t n = parameter.n;

	if (name.n > NAME_MAX_LEN || secret_shaped(plain, SECRET_MIN) ||
	    holds_credentials(plain) || span_is(parameter, "REDACTED")) {
		buf_adds(out, "REDACTED");
		note_removed(r, span_of(""), parameter);
	} else if (value.n && secret_named(plain)) {
		buf_add(out, name);
		buf_adds(out, "=REDACTED");
		/* A ';' is more likely part of the secret than a separator. */
		n = until(query, "&");
		note_removed(r, name,
			     span_skip(span_take(query, n), name.n + 1));
	} else {
		buf_add(out, span_take(parameter, name.n + 1));
		redact_value(r, name, value);
	}
	buf_release(&scratch);
	return n;
}

/* The length of the host and its port. A '*' is a port that is not known. */
static size_t host_length(struct span s)
{
	size_t n = span_starts(s, "[") ? until(s, "]") : 0;
	struct span port;
	int64_t number;

	n += until(span_skip(s, n), ":;&");
	port = span_skip(s, n + 1);
	port = span_take(port, until(port, ";&"));
	if (port.n && s.p[n] == ':' &&
	    (span_is(port, "*") || span_number(port, &number)))
		n += 1 + port.n;
	return n;
}

static size_t through_last_at(struct span s)
{
	while (s.n && s.p[s.n - 1] != '@')
		s.n--;
	return s.n;
}

/*
 * The length of "user:password@". People leave a '/' or '#' in a password
 * unescaped, so if what follows is no plausible host, the last '@' counts.
 */
static size_t user_length(struct span rest)
{
	struct span authority = span_take(rest, until(rest, "/?#"));
	size_t n = through_last_at(authority);
	struct span host = span_skip(authority, n);
	bool doubtful = host_length(host) < host.n ||
			(n && !span_has(host, ".") && !span_has(host, ":") &&
			 !span_is(host, "localhost"));

	return doubtful ? through_last_at(rest) : n;
}

static void redact(struct redaction *r, const char *url)
{
	struct span rest = span_trim(span_of(url)), host;
	size_t n = scheme_length(rest.p);

	add_lower(&r->out, span_take(rest, n));
	rest = span_skip(rest, n);
	rest = span_skip(rest, user_length(rest));
	rest = span_take(rest, until(rest, "# \t\n\v\f\r"));
	host = span_take(rest, until(rest, "/?"));
	add_lower(&r->out, span_take(host, host_length(host)));
	rest = span_skip(rest, host.n);
	n = until(rest, "?");
	redact_path(r, span_take(rest, n),
		    span_is(host, "raw.githubusercontent.com"));
	for (rest = span_skip(rest, n); rest.n; rest = span_skip(rest, n)) {
		buf_addc(&r->out, rest.p[0]);
		rest = span_skip(rest, 1);
		n = redact_parameter(r, rest);
	}
}

char *url_redact(const char *url)
{
	struct redaction r = { 0 };

	redact(&r, url);
	return buf_detach(&r.out);
}

bool url_removed_values(const char *url, bool tokens, struct strings *out)
{
	struct redaction r = { .removed = out, .tokens = tokens };

	redact(&r, url);
	buf_release(&r.out);
	return !r.unknown;
}

static void add_address_host(struct buf *out, struct span host)
{
	size_t n = span_starts(host, "[") ? until(host, "]") : 0;
	struct span name, port;
	bool numeric;

	n += until(span_skip(host, n), ":");
	name = span_take(host, n);
	port = span_skip(host, n + 1);
	name.n -= span_ends(name, ".");
	if (span_starts(name, "www.") && span_has(span_skip(name, 4), "."))
		name = span_skip(name, 4);
	numeric = span_starts(name, "[") ||
		  strspn(name.p, "0123456789.") >= name.n;
	while (name.n) {
		for (n = name.n; n && (numeric || name.p[n - 1] != '.'); n--)
			continue;
		buf_addc(out, '/');
		add_canonical(out, span_skip(name, n), false);
		name.n = n ? n - 1 : 0;
	}
	buf_adds(out, "/:");
	if (!span_in(port, "80 443"))
		buf_add(out, port);
}

static void add_address_path(struct buf *out, struct span path)
{
	size_t top = out->n;
	struct span part;

	while (span_cut(&path, '/', &part)) {
		size_t start = out->n;

		buf_addc(out, '/');
		if (!path.n && span_ends(part, ".git") &&
		    part.n > strlen(".git"))
			part.n -= strlen(".git");
		add_canonical(out, part, false);
		part = span_skip(buf_span(out), start + 1);
		if (span_is(part, ".."))
			while (start > top && out->p[--start] != '/')
				continue;
		if (!part.n || span_in(part, ". ..") ||
		    (!path.n && span_in(part, "index.html index.htm")))
			buf_resize(out, start);
	}
}

static bool is_incidental(struct span parameter)
{
	struct span name = span_take(parameter, until(parameter, "="));

	return !name.n || span_is(name, "REDACTED") ||
	       span_ends(parameter, "=REDACTED") || is_tracking(name);
}

static void add_address_query(struct buf *out, struct span query)
{
	struct strings kept = { 0 };
	struct buf one = { 0 };
	struct span parameter;

	while (span_cut(&query, '&', &parameter)) {
		buf_resize(&one, 0);
		add_canonical(&one, parameter, true);
		if (!is_incidental(buf_span(&one)))
			strings_add(&kept, buf_str(&one));
	}
	strings_sort(&kept);
	EACH (each, kept)
		buf_addf(out, "%s%s", each == kept.v ? "/?" : "&", *each);
	strings_release(&kept);
	buf_release(&one);
}

void url_add_address(struct buf *out, const char *url)
{
	char *redacted = url_redact(url);
	struct span rest = span_of(redacted + scheme_length(redacted));
	size_t n = until(rest, "/?");

	add_address_host(out, span_take(rest, n));
	rest = span_skip(rest, n);
	n = until(rest, "?");
	add_address_path(out, span_take(rest, n));
	add_address_query(out, span_skip(rest, n + 1));
	free(redacted);
}

char *url_file_path(const char *url)
{
	struct span rest = span_of(url);
	struct buf path = { 0 };

	if (strncasecmp(url, "file://", 7) != 0)
		return NULL;
	rest = span_skip(rest, 7);
	rest = span_skip(rest, until(rest, "/"));
	unescaped(span_take(rest, until(rest, "?#")), &path);
	return buf_detach(&path);
}
