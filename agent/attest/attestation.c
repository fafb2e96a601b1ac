#include "agent/attest/attestation.h"

#define FORMAT "skilltrail-attestation"
#define FORMAT_VERSION 1
#define ALGORITHM "Ed25519"
#define PREAMBLE "skilltrail attestation\n"

void attestation_begin(json_object *o)
{
	json_set_str(o, "format", FORMAT);
	json_set_int(o, "version", FORMAT_VERSION);
}

/*
 * Adds the form of RFC 8785, for a value with ASCII names and whole numbers.
 * Returns how many members all its objects have.
 */
static size_t add_canonical(struct buf *out, json_object *o)
{
	size_t members = 0;

	if (json_object_is_type(o, json_type_object)) {
		struct strings names = { 0 };

		JSON_FIELDS (it, o)
			strings_add(&names, it.key);
		strings_sort(&names);
		buf_addc(out, '{');
		EACH (name, names) {
			json_object *quoted = json_object_new_string(*name);
			json_object *value = json_object_object_get(o, *name);

			buf_adds(out, name > names.v ? "," : "");
			buf_add(out, json_dump(quoted));
			buf_addc(out, ':');
			members += 1 + add_canonical(out, value);
			json_object_put(quoted);
		}
		buf_addc(out, '}');
		strings_release(&names);
	} else if (json_object_is_type(o, json_type_array)) {
		buf_addc(out, '[');
		JSON_EACH (item, o) {
			buf_adds(out, item.i ? "," : "");
			members += add_canonical(out, item.v);
		}
		buf_addc(out, ']');
	} else {
		buf_add(out, json_dump(o));
	}
	return members;
}

void attestation_sign(json_object *o, const struct key_pair *key)
{
	json_object *signature = json_set_object(o, "signature");
	struct buf text = { 0 };

	json_set_str(signature, "algorithm", ALGORITHM);
	json_set_str(signature, "key", public_key_text(&key->public).s);
	buf_adds(&text, PREAMBLE);
	add_canonical(&text, o);
	json_set_str(signature, "value",
		     signature_make(key, buf_span(&text)).s);
	buf_release(&text);
}

/*
 * A name that is given twice, or has a NUL in it, could show another parser
 * something that was never signed. For such a text, this count differs from
 * that of add_canonical().
 */
static size_t count_members(struct span text)
{
	bool quoted = false;
	size_t n = 0;

	for (size_t i = 0; i < text.n; i++) {
		if (text.p[i] == '"')
			quoted = !quoted;
		else if (text.p[i] == ':')
			n += !quoted;
		else if (text.p[i] == '\\' &&
			 span_starts(span_skip(text, ++i), "u0000"))
			return SIZE_MAX;
	}
	return n;
}

static const char *find_fault(json_object *o, struct span text,
			      struct public_key *key)
{
	char *value = span_dup(json_text(o, "signature.value"));
	struct buf signed_text = { 0 };
	const char *fault = NULL;

	if (*value)
		json_object_object_del(json_get(o, "signature"), "value");
	buf_adds(&signed_text, PREAMBLE);
	if (!*value || !json_is(o, "signature.algorithm", ALGORITHM) ||
	    !public_key_parse(json_text(o, "signature.key"), key))
		fault = "its signature or key is missing or damaged";
	else if (add_canonical(&signed_text, o) + 1 != count_members(text))
		fault = "it gives a name twice, or has a NUL";
	else if (signature_check(key, buf_span(&signed_text), span_of(value)) !=
		 SIGNATURE_GOOD)
		fault = "the body or the signature has been changed";
	buf_release(&signed_text);
	free(value);
	return fault;
}

static enum attested judge(json_object *o, struct span text,
			   const struct public_keys *trusted,
			   const char **problem)
{
	struct public_key key;

	if (!o)
		return ATTESTED_UNKNOWN;
	if (!json_is(o, "format", FORMAT) && !json_get(o, "signature")) {
		*problem = "it has neither the format's name nor a signature";
		return ATTESTED_UNKNOWN;
	}
	if ((*problem = find_fault(o, text, &key)))
		return ATTESTED_INVALID;
	if (json_int(o, "version") != FORMAT_VERSION) {
		*problem = "its version needs a newer skilltrail";
		return ATTESTED_UNKNOWN;
	}
	if (public_keys_has(trusted, &key))
		return ATTESTED_VALID;
	*problem = "it agrees with its own key, but anyone can make such a key";
	return ATTESTED_UNTRUSTED;
}

struct attestation attestation_check(struct span text,
				     const struct public_keys *trusted)
{
	struct attestation a = { 0 };
	json_object *o = a.document = json_parse(text, &a.problem);

	a.state = judge(o, text, trusted, &a.problem);
	a.key = json_str(o, "signature.key");
	a.revocation = json_int(o, "revocation");
	a.seq = json_int(o, "chain.seq");
	a.source = json_text(json_at(json_get(o, "roots"), 0), "label").p;
	a.mode = json_text(o, "mode").p;
	a.verdict = json_str(o, "verdict");
	a.in_force = json_true(o, "in_force");
	JSON_EACH (it, json_get(o, "rebuilt"))
		a.rebuilt += json_true(it.v, "published") &&
			     !json_true(it.v, "taken_back");
	o = json_get(o, "standing");
	a.quarantined = json_count(json_get(o, "quarantined"));
	a.waived = json_count(json_get(o, "waived"));
	a.unresolved = json_count(json_get(o, "unresolved"));
	a.spared = json_count(json_get(o, "spared"));
	a.not_blocked = json_count(json_get(o, "not_blocked")) +
			json_count(json_get(o, "listed")) +
			json_count(json_get(o, "released"));
	return a;
}
