#include "scanner/text/secret.h"

#include <strings.h>

/* The length of the first word of `list` that starts `s`, in any case; or 0. */
static size_t listed_prefix(struct span s, const char *list)
{
	int first = s.n ? s.p[0] | ' ' : ' '; /* a letter's lower case */

	for (const char *at = list; (at = strchr(at, first)); at++) {
		size_t n = at == list || at[-1] == ' ' ? strcspn(at, " ") : 0;

		if (n && n <= s.n && strncasecmp(s.p, at, n) == 0)
			return n;
	}
	return 0;
}

bool secret_named(struct span name)
{
	static const char exact[] = "code sid otp pin hmac sas tok pat";
	static const char parts[] = "key token secret pass pw auth sig sess "
				    "cred jwt bearer cookie ticket nonce";
	static const char harmless[] = "author keyword keyboard design assign "
				       "signal assess bypass compass credit";

	if (name.n && listed_prefix(name, exact) == name.n)
		return true;
	while (name.n) {
		size_t n = listed_prefix(name, harmless);

		if (listed_prefix(name, n ? "authoriz authoris" : parts))
			return true;
		name = span_skip(name, MAX(n, 1));
	}
	return false;
}

/* The first piece of letters and digits: "Web", "GL" or "2" in WebGL2Query. */
static struct span first_piece(struct span run)
{
	size_t n = 1;

	if (is_digit(run.p[0]))
		while (n < run.n && is_digit(run.p[n]))
			n++;
	else if (is_lower(run.p[0]) || (run.n > 1 && is_lower(run.p[1])))
		while (n < run.n && is_lower(run.p[n]))
			n++;
	else
		while (n < run.n && is_upper(run.p[n]) &&
		       !(n + 1 < run.n && is_lower(run.p[n + 1])))
			n++;
	return span_take(run, n);
}

/* Could the piece be one word, or several run together? */
static bool is_pronounceable(struct span piece)
{
	size_t vowels = 0, consonants = 0, rare = 0;

	if (piece.n < 3 || !is_lower(piece.p[1]))
		return piece.n == 2 && is_lower(piece.p[1]) &&
		       listed_prefix(piece, "as at by id in is of on to");
	for (size_t i = 0; i < piece.n; i++) {
		int c = piece.p[i] | 32;

		consonants = is_one_of(c, "aeiouy") ? 0 : consonants + 1;
		vowels += !consonants;
		rare += is_one_of(c, "jqxz");
		if (consonants > (piece.n < 12 ? 5U : 7U))
			return false;
	}
	return vowels * (piece.n < 12 ? 7 : 5) >= piece.n &&
	       rare <= 1 + piece.n / 16;
}

/* How much of a run of letters and digits counts as random: all or none. */
static size_t random_length(struct span run, size_t min)
{
	size_t pieces = 0, numbers = 0, wordlike = 0;

	for (struct span rest = run; rest.n; pieces++) {
		struct span piece = first_piece(rest);

		numbers += is_digit(piece.p[0]);
		wordlike += is_pronounceable(piece) ? piece.n : 0;
		rest = span_skip(rest, piece.n);
	}
	if (pieces == numbers || (pieces < 3 && run.n < min))
		return 0;
	return numbers <= 2 && wordlike * 2 >= run.n && pieces * 3 <= run.n
		       ? 0
		       : run.n;
}

static bool starts_uuid(struct span s)
{
	static const char form[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

	for (size_t i = 0; form[i]; i++)
		if (i == s.n ||
		    (form[i] == '-' ? s.p[i] != '-' : hex_value(s.p[i]) < 0))
			return false;
	return true;
}

size_t secret_token_prefix(struct span s, const char *prefixes)
{
	struct span rest = span_of(prefixes), prefix;

	while (s.n >= SECRET_MIN && span_cut(&rest, ' ', &prefix))
		if (span_eq(span_take(s, prefix.n), prefix))
			return prefix.n;
	return 0;
}

bool secret_shaped(struct span text, size_t min)
{
	size_t sum = 0;

	while (text.n) {
		struct span run = span_word(text, "");

		sum += random_length(run, min);
		if (sum >= min || starts_uuid(text) ||
		    secret_token_prefix(text, TOKEN_PREFIXES))
			return true;
		/* In a URL, '-' and '_' are digits of Base64. */
		if (run.n < text.n && !is_one_of(text.p[run.n], "-_"))
			sum = 0;
		text = span_skip(text, run.n + 1);
	}
	return false;
}
