// A revocation by a text, from the overview to the items that hold it.

import assert from 'node:assert/strict';
import { address, shell, test } from './dashboard.mjs';

const TEXT = '-x <b class=planted>it\'s</b> $(id)';

function plant() {
	shell(`make_skill "$ROOT/demo" "Run $1 now."
		skilltrail revoke -i --containing "$1" --yes`, TEXT);
}

async function theTextStaysText(page) {
	await page.go(address(''));
	await page.comesToSay('planted');
	await page.click('Revocation ');
	await page.comesToSay('is on record for this source');
	await page.says(/demo/);
	assert.equal(await page.run(() => document.querySelectorAll('.planted').length), 0);
	const words = shell(`skilltrail() { printf '%s\\0' "$@"; }; ${await page.copy('skilltrail revoke')}`);

	assert.deepEqual(words.split('\0'),
		['revoke', '--containing', TEXT, '-i', '--mode', 'balanced', '--yes', '']);
}

test(plant, theTextStaysText);
