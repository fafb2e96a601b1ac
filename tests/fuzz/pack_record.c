/* Installers' records, read by every built-in rule. */
#include "scanner/base/document.h"
#include "scanner/pack/claim.h"
#include "scanner/pack/source.h"
#include "tests/fuzz/fuzz.h"

static void check_source(const char *source)
{
	char *address = source ? pack_address(source) : NULL;

	REQUIRE(!source || span_starts(span_of(address), "web") ||
		span_starts(span_of(address), "file"));
	free(address);
}

void fuzz_pack_record(struct span in)
{
	static struct record_rules rules;
	struct document d = document_json(in);
	struct claims claims = { 0 };

	if (!rules.n)
		REQUIRE(record_rules_load(&rules, NULL) == 0);
	EACH (rule, rules)
		claims_add(&claims, rule, "/nonexistent/record", "/nonexistent",
			   d.root);
	EACH (c, claims) {
		REQUIRE(c->name || c->source);
		check_source(c->source);
		check_source(c->market_source);
		EACH (glob, c->skill)
			REQUIRE(**glob == '/');
	}
	claims_release(&claims);
	json_object_put(d.root);
}
