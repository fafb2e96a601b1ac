#include "agent/store/expiry.h"

#include "agent/store/chain.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"

#define OLD_PRINTS "(SELECT id FROM print WHERE seen < ?1)"
#define OLD_SESSIONS "(SELECT id FROM session WHERE seen < ?1)"
#define OLD " WHERE print IN " OLD_PRINTS " OR session IN " OLD_SESSIONS
#define OLD_CALL_WRITES OLD " OR arrived < ?1"
#define OLD_LEDGER_ROWS " WHERE session IN " OLD_SESSIONS " OR arrived < ?1"

#define LOSSES                                                              \
	"(SELECT session, transcript FROM source" OLD " "                   \
	"UNION SELECT session, transcript FROM voucher" OLD_LEDGER_ROWS " " \
	"UNION SELECT session, transcript FROM claim" OLD_CALL_WRITES ")"

void evidence_expire(struct store *s, int64_t time)
{
	static const char *const steps[] = {
		"INSERT OR IGNORE INTO lapse "
		"SELECT harness, name, transcript, 0 "
		"FROM " LOSSES " JOIN session ON id = session WHERE transcript",
		"DELETE FROM source" OLD,
		"DELETE FROM call" OLD,
		"DELETE FROM claim" OLD_CALL_WRITES,
		"DELETE FROM voucher" OLD_LEDGER_ROWS,
		"DELETE FROM print WHERE seen < ?1",
		"DELETE FROM session WHERE seen < ?1",
	};

	sql_run(s,
		"UPDATE session SET whole = ?2 "
		"WHERE id IN (SELECT session FROM " LOSSES ")",
		INT(time), INT(chain_head(s).seq));
	for (size_t i = 0; i < LEN(steps); i++)
		sql_run(s, steps[i], INT(time));
	store_set(s, META_FINGERPRINT_BYTES,
		  sql_int(s, "SELECT sum(size) FROM print", NONE));
}

int64_t evidence_fits_from(struct store *s, int64_t bytes)
{
	return sql_int(s,
		       "SELECT seen + 1 FROM (SELECT seen, sum(size) OVER "
		       "(ORDER BY seen DESC) AS total FROM print) "
		       "WHERE total > ? LIMIT 1",
		       INT(bytes));
}

void evidence_reset(struct store *s)
{
	evidence_expire(s, NEVER);
	sql_script(s, "DELETE FROM touch WHERE 1; DELETE FROM lapse WHERE 1;"
		      "DELETE FROM transcript WHERE 1");
}
