#include "agent/serve/retry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/random.h>
#include <unistd.h>

#include "agent/record/client.h"
#include "agent/store/chain.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"

#define FOLDER "answers"
#define LOCK "lock"
#define KEPT (7 * DAY)
#define UNNAMED_KEPT MINUTE
#define SWEEP_EVERY HOUR
#define ANSWER_MAX (256 * MIB)

/* Of AES-256-GCM. A file is the nonce, the encrypted text, and the tag. */
#define NONCE 12
#define TAG 16

/* Adds `text` to `out`, encrypted or decrypted. The tag is made, or checked. */
static bool cipher(const struct digest *secret, const void *nonce, void *tag,
		   bool encrypt, struct span text, struct buf *out)
{
	unsigned char *to = (unsigned char *)buf_room(out, text.n);
	EVP_CIPHER_CTX *c = EVP_CIPHER_CTX_new();
	int n;
	bool ok = c && text.n <= ANSWER_MAX &&
		  EVP_CipherInit_ex(c, EVP_aes_256_gcm(), NULL, secret->bytes,
				    nonce, encrypt) &&
		  EVP_CipherUpdate(c, to, &n, (const unsigned char *)text.p,
				   (int)text.n) &&
		  (encrypt ||
		   EVP_CIPHER_CTX_ctrl(c, EVP_CTRL_GCM_SET_TAG, TAG, tag)) &&
		  EVP_CipherFinal_ex(c, to + n, &n) > 0 &&
		  (!encrypt ||
		   EVP_CIPHER_CTX_ctrl(c, EVP_CTRL_GCM_GET_TAG, TAG, tag));

	EVP_CIPHER_CTX_free(c);
	if (ok)
		buf_resize(out, out->n + text.n);
	return ok;
}

static int write_encrypted(const struct retry *retry, struct span plain)
{
	char nonce[NONCE], tag[TAG];
	struct buf file = { 0 };
	int rc = getentropy(nonce, NONCE);

	if (rc < 0)
		return -1;
	buf_add(&file, KEY(nonce));
	if (cipher(&retry->secret, nonce, tag, true, plain, &file)) {
		buf_add(&file, KEY(tag));
		rc = file_replace(retry->path, buf_span(&file), 0600);
	} else {
		errno = EFBIG;
		rc = -1;
	}
	buf_release(&file);
	return rc;
}

/* Leaves `plain` empty if there is no file. */
static int load(const struct retry *retry, struct buf *plain)
{
	struct buf file = { 0 };
	int rc = file_read(retry->path, &file, ANSWER_MAX + NONCE + TAG);

	if (rc == 0 &&
	    (file.n < NONCE + TAG ||
	     !cipher(&retry->secret, file.p, file.p + file.n - TAG, false,
		     (struct span){ file.p + NONCE, file.n - NONCE - TAG },
		     plain))) {
		errno = EBADMSG;
		rc = -1;
	}
	if (rc < 0 && errno == ENOENT)
		rc = 0;
	else if (rc < 0)
		error_errno("cannot read the earlier answer '%s'", retry->path);
	buf_release(&file);
	return rc;
}

/*
 * An answer without an Idempotency-Key is repeated only if it is recent, and
 * neither the chain nor the skills on the disk have changed since.
 */
static bool is_current(const struct retry *retry, json_object *header)
{
	struct client client = { .settings = retry->settings };

	return llabs(clock_now() - json_int(header, "time")) < UNNAMED_KEPT &&
	       client_sync(&client) == 0 &&
	       chain_length(retry->settings->state_dir) ==
		       json_int(header, "seq");
}

static void replay_answer(const struct retry *retry, struct span kept,
			  struct reply *reply)
{
	struct span line;
	json_object *header =
		span_line(&kept, &line) ? json_parse(line, NULL) : NULL;

	if (!header)
		return;
	if (!json_is(header, "asked", digest_hex(&retry->asked).s))
		reply_refuse(reply, 422,
			     "this Idempotency-Key was used for another "
			     "request");
	else if ((retry->named || is_current(retry, header)) &&
		 reply_unpack(reply, kept))
		reply_header(reply, "Idempotent-Replayed", "true");
	json_object_put(header);
}

/* Deletes old answers. The lock file's time says when that was last done. */
static void sweep(const struct retry *retry)
{
	int64_t now = clock_now();
	const struct dirent *e;
	struct stat st;
	DIR *dir;

	if (fstat(retry->lock, &st) < 0 ||
	    llabs(now - clock_ms(st.st_mtim)) < SWEEP_EVERY ||
	    futimens(retry->lock, NULL) < 0 || !(dir = opendir(retry->dir)))
		return;
	while ((e = readdir(dir)))
		if (fstatat(dirfd(dir), e->d_name, &st, AT_SYMLINK_NOFOLLOW) ==
			    0 &&
		    S_ISREG(st.st_mode) && now - clock_ms(st.st_mtim) > KEPT)
			unlinkat(dirfd(dir), e->d_name, 0);
	closedir(dir);
}

int retry_open(struct retry *retry, const struct settings *settings,
	       const struct request *r, struct reply *reply)
{
	/* Salted, because the token's plain hash is in the chain. */
	char *salted = xformat("answers %s", r->token), *lock;
	struct digest base = digest_of(span_of(salted)), name;
	struct flock byte = { .l_type = F_WRLCK, .l_len = 1 };
	struct buf kept = { 0 };
	int rc;

	*retry = (struct retry){ .settings = settings,
				 .asked = request_digest(r),
				 .named = r->retry_key,
				 .dir = path_join(settings->state_dir, FOLDER),
				 .lock = -1 };
	if (retry->named)
		name = digest_keyed(&base, "named", span_of(r->retry_key));
	else
		name = digest_keyed(&base, "unnamed",
				    digest_span(&retry->asked));
	retry->secret = digest_keyed(&base, "secret", digest_span(&name));
	retry->path = path_join(retry->dir, digest_hex(&name).s);
	/* Each answer locks its own byte, so unrelated requests never wait. */
	byte.l_start = (off_t)((uint64_t)digest_short(&name) >> 2);
	lock = path_join(retry->dir, LOCK);
	if (file_mkdirs(retry->dir, 0700) == 0)
		retry->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (retry->lock < 0 || fcntl(retry->lock, F_OFD_SETLKW, &byte) < 0) {
		rc = error_errno("cannot lock '%s'", lock);
	} else {
		sweep(retry);
		rc = load(retry, &kept);
	}
	if (rc == 0)
		replay_answer(retry, buf_span(&kept), reply);
	buf_release(&kept);
	free(salted);
	free(lock);
	return rc;
}

void retry_keep(const struct retry *retry, const struct reply *reply)
{
	json_object *header = json_object_new_object();
	struct buf plain = { 0 };

	json_set_digest(header, "asked", &retry->asked);
	json_set_int(header, "time", clock_now());
	json_set_int(header, "seq", chain_length(retry->settings->state_dir));
	buf_add(&plain, json_dump(header));
	buf_addc(&plain, '\n');
	reply_pack(reply, &plain);
	if (write_encrypted(retry, buf_span(&plain)) < 0)
		log_note("this answer cannot be kept for a retry: %s",
			 strerror(errno));
	json_object_put(header);
	buf_release(&plain);
}

void retry_close(struct retry *retry)
{
	file_close(retry->lock);
	free(retry->dir);
	free(retry->path);
}
