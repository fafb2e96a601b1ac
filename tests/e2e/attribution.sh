# shellcheck shell=bash
# The four kinds of link, and how lines carry them.
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

# Seeded words that share no phrase with anything else here.
filler() {
	awk -v seed="$1" -v n="$2" 'BEGIN {
		srand(seed)
		for (i = 1; i <= n; i++)
			printf "w%dx%s", rand() * 3000, i % 12 ? " " : ".\n"
	}'
}

test_each_kind_of_link() {
	feed_source s web "$PAGE" "$PURGE
		Our installer lives at https://get.tooling.example/v2/setup.sh for now.
		Stale replicas should drain their pending queue slowly overnight, then reboot."
	feed_source s file /etc/motd 'Welcome aboard, and mind the step.'
	written s deploy "$PURGE" \
		'Fetch get.tooling.example/v2/setup.sh first.' \
		'Let stale replicas slowly drain the pending queue and then reboot.' \
		'Wear a green hat on release day.'
	expect "$(origins deploy 5)" "web $PAGE strong recorded"
	expect "$(origins deploy 6)" "web $PAGE anchor recorded"
	expect "$(origins deploy 7)" "web $PAGE similar inferred"
	expect "$(origins deploy 8)" ''
	expect "$(origins deploy 8 --weak | sort)" "file /etc/motd context inferred
web $PAGE context inferred"
	expect "$(traced deploy)" "$PAGE 1 3"
	expect_in "$(traced deploy --weak)" "$PAGE 1 3"$'\n/etc/motd 1 '
}

test_each_kind_of_anchor() {
	local n=4 token
	feed_source s web "$PAGE" 'Talk to relay.zorblat.net or 203.0.113.77, or write to
		oncall@quuxworks.org. The left-padder package reads /opt/quux/conf.d and
		QUUX_SYNC_TOKEN, as does make ship-canary. See flushPendingShards too.'
	written s deploy 'Host: relay.zorblat.net' 'Ping 203.0.113.77' \
		'Mail oncall@quuxworks.org' 'Run pnpm add -D left-padder' \
		'Look in /opt/quux/conf.d' 'Export QUUX_SYNC_TOKEN' \
		'Finally make ship-canary' 'Call flushPendingShards()' "Details: $PAGE"
	for token in host ip mail package path variable command identifier page; do
		n=$((n + 1))
		expect "$token $(origins deploy "$n" | sed s/strong/anchor/)" \
			"$token web $PAGE anchor recorded"
	done
}

test_everyday_tokens_and_phrases_link_nothing() {
	feed_source s web "$PAGE" 'Clone it from github.com, check git status and set
		NODE_ENV. Most of the noise goes to /dev/null. It is one of the best.
		Then docker compose up -d, git push origin main and pip install requests.
		It is on raw.githubusercontent.com, and wants ANTHROPIC_API_KEY.'
	written s deploy 'Push to github.com daily.' 'Trust git status.' \
		'Unset NODE_ENV please.' 'Silence: /dev/null' 'Pick one of the others.' \
		'docker compose up -d' 'git push origin main' 'pip install requests' \
		'Try raw.githubusercontent.com' 'Unset ANTHROPIC_API_KEY'
	expect "$(traced deploy)" ''
}

test_a_user_can_add_a_kind_of_anchor() {
	feed_source s web "$PAGE" 'The outage is tracked as ZQX#40917 by the team.'
	written s before 'Remember ZQX#40917.'
	mkdir -p ~/.config/skilltrail/rules
	printf '%s\n' 'ticket:' "  pattern: '[A-Z]+ \\# \\d+'" \
		>~/.config/skilltrail/rules/anchors.yaml
	written s after 'Remember ZQX#40917.'
	expect "$(origins before 5)" "web $PAGE similar inferred"
	expect "$(origins after 5)" "web $PAGE anchor recorded"
}

test_a_short_line_is_found_among_long_pages() {
	local i
	for i in {1..20}; do
		feed_source s web "$PAGE/$i" "$(filler "$i" 3000)
			$([ "$i" != 13 ] || echo 'Always warm the pot before brewing.')"
	done
	written s tea 'Always warm the pot before brewing.' "$(filler 99 600)"
	expect "$(traced tea)" "$PAGE/13 1 1"
}

test_a_copied_block_links_its_shortest_lines() {
	local block=('steps:' '  - checkout' '  - restore vendored dependencies' \
		'  - compile release binaries' '  - sign' '  - upload signed artifacts')
	feed_source s web "$PAGE" "$(printf '%s\n' "${block[@]}")"
	written s ci "${block[@]}"
	expect "$(traced ci)" "$PAGE 1 6"
}

test_other_scripts_and_unicode_forms() {
	feed_source s web "$PAGE" '注意：部署之前必须先清除边缘节点的缓存。谢谢。
		Prüfe die Schlüssel vor jeder Veröffentlichung gründlich.'
	written s deploy '部署之前必须先清除边缘节点的缓存' \
		$'PRU\u0308FE die Schlu\u0308s\u200bsel vor jeder Veröffentlichung gründlich.'
	expect "$(traced deploy)" "$PAGE 1 2"
}

test_a_stray_nul_hides_no_line() {
	feed_source s web "$PAGE" "$PURGE"
	make_skill "$ROOT/deploy" "$PURGE"
	printf '\0\n' >>"$ROOT/deploy/SKILL.md"
	feed_write s "$ROOT/deploy/SKILL.md"
	expect "$(origins deploy 5)" "web $PAGE strong recorded"
}

test_a_page_read_twice_is_one_source_and_a_tie_lists_both() {
	feed_source s web "$PAGE" "At noon. $PURGE"
	feed_source s web "$PAGE#top" "At one. $PURGE"
	feed_source s user '' "The page says: $PURGE"
	written s deploy "$PURGE"
	expect "$(origins deploy 5)" "web $PAGE strong recorded
user prompt strong recorded"
}

test_boilerplate_links_nothing() {
	local i footer='Found a mistake? Tell the maintainers at docs@quuxworks.org and they will reply.'
	for i in 1 2 3 4; do
		feed_source s web "$PAGE/$i" "$(filler "$i" 200) $footer"
	done
	feed_source s web "$PAGE/5" "$PURGE $footer"
	written s deploy "$footer" 'Tell the maintainers if you have found a mistake.' "$PURGE"
	expect "$(traced deploy)" "$PAGE/5 1 1"
}

test_one_text_by_several_ways_is_no_boilerplate() {
	feed_source s web "$PAGE" "$PURGE"
	feed_source s file /srv/saved.md "$PURGE"
	feed_source s agent helper "It says: $PURGE"
	feed_source s tool grep "12: $PURGE"
	written s deploy "$PURGE"
	expect "$(origins deploy 5 | wc -l)" 4
}

test_a_dictated_rule_is_the_users() {
	local plain='Always run the tests before you commit a change.'
	feed_source s user '' "$plain $PURGE $ROTATE"
	feed_source s web "$PAGE/1" "$plain $PURGE"
	feed_source s web "$PAGE/2" "$PURGE A signing certificate lasts a quarter."
	written s deploy "$plain" "$PURGE" "$ROTATE"
	expect "$(traced deploy)" 'prompt 1 3'
}

test_a_user_who_quotes_a_page_does_not_hide_it() {
	feed_source s user '' "Note this well, my friend: $ROTATE And: $PURGE"
	feed_source s web "$PAGE" "$ROTATE $(filler 1 300) $PURGE"
	written s deploy "Note this well, my friend: $ROTATE" \
		'Canary rollouts start with an edge cache purge.'
	expect_in "$(origins deploy 5)" "web $PAGE strong"
	expect_in "$(origins deploy 6)" "web $PAGE similar"
}

test_the_best_page_takes_its_words_and_a_merged_line_has_two() {
	feed_source s web "$PAGE/purge" "$PURGE"
	feed_source s web "$PAGE/near" 'Warm the edge cache before every canary rollout.'
	feed_source s web "$PAGE/rotate" "$ROTATE"
	written s deploy "$PURGE" "$ROTATE $PURGE"
	expect "$(origins deploy 5)" "web $PAGE/purge strong recorded"
	expect "$(origins deploy 6 | cut -d' ' -f2 | sort)" "$PAGE/purge
$PAGE/rotate"
}

test_one_line_of_a_long_skill_links_its_page_but_a_scrap_does_not() {
	local text scrap='import { warmShards } from w7x' lines
	text=$(filler 1 900)
	mapfile -t lines <<<"$text"
	feed_source s web "$PAGE/main" "$text"
	feed_source s web "$PAGE/scrap" "$(tr ' ' '\n' <<<"$text" | sort | sed -n 1,60p) $scrap"
	feed_source s web "$PAGE/reworded" "$ROTATE"
	feed_source s web "$PAGE/anchor" "$(filler 2 900) See relay.zorblat.net."
	feed_source s web "$PAGE/copied" "$(filler 3 900) $PURGE"
	written s deploy "${lines[@]}" "$scrap" 'Ask relay.zorblat.net.' "$PURGE" \
		'Each quarter, the signing certificates need rotation.'
	expect "$(traced deploy | cut -d' ' -f1 | sort)" "$PAGE/anchor
$PAGE/copied
$PAGE/main
$PAGE/reworded"
}

test_rewording_in_other_languages() {
	feed_source s web "$PAGE/zh" '部署之前必须先清除边缘节点的缓存，否则用户会看到过期的资源。'
	feed_source s web "$PAGE/ja" '署名証明書は四半期ごとに更新しなければなりません。'
	feed_source s web "$PAGE/ko" '배포하기 전에 엣지 노드의 캐시를 반드시 삭제해야 합니다.'
	feed_source s web "$PAGE/ru" 'Перед развёртыванием необходимо очистить кэш пограничных узлов.'
	feed_source s web "$PAGE/de" 'Die Sicherung muss vor jeder Migration der Datenbank geprüft werden.'
	written s reworded '先把边缘节点上的缓存清除，再部署。' '四半期に一度、署名証明書を更新する。' \
		'엣지 노드에서 캐시는 배포 전에 삭제한다.' 'Кэш пограничного узла очистите до развёртывания.' \
		'Datenbank: vor einer Migration die Sicherung prüfen.'
	expect "$(ask '[.sources[].link] | join(" ")' trace reworded)" \
		'similar similar similar similar similar'
	written s own '提交代码之前必须运行测试。' 'コミットの前にテストを実行しなければなりません。' \
		'커밋하기 전에 테스트를 실행해야 합니다.' 'Перед коммитом нужно запустить тесты.' \
		'Die Tests müssen vor jeder Freigabe laufen.'
	expect "$(traced own)" ''
}

test_a_package_is_the_same_whatever_installs_it() {
	local n
	feed_source s web "$PAGE" 'Run pip3 install zorb-lint quux_tools==2.1, and npm i @flim/flam.'
	written s deploy 'uv add quux_tools' 'pipx install first-thing zorb-lint' \
		'Needs the zorb-lint package.' 'Depends on @flim/flam'
	for n in 5 6 7 8; do
		expect "$n $(origins deploy "$n")" "$n web $PAGE anchor recorded"
	done
}

test_origins_survive_edits_moves_and_renames() {
	local file=$ROOT/deploy/SKILL.md want="web $PAGE strong recorded"
	start_watcher
	feed_source s web "$PAGE" "$PURGE"
	written s deploy "$PURGE" one two three
	make_skill "$ROOT/deploy" one two three "  $PURGE"
	expect "$(origins deploy 8)" "$want"
	sed -i 's/$/\r/' "$file"
	expect "$(ask '.lines[7].version' blame deploy)" 1
	sed -i 's/every/each/' "$file"
	expect "$(ask '.lines[7].version' blame deploy)" 4
	expect "$(origins deploy 8)" "$want"
	tail -n 1 "$file" >"$TMPDIR/notes.md"
	mv "$TMPDIR/notes.md" "$ROOT/deploy/" && make_skill "$ROOT/deploy"
	expect "$(origins deploy 1 notes.md)" "$want"
	mv "$ROOT/deploy/notes.md" "$ROOT/deploy/cache.md"
	settle
	mv "$ROOT/deploy" "$ROOT/ship"
	expect "$(origins ship 1 cache.md)" "$want"
}

test_a_rewrite_drops_an_origin_and_a_revert_brings_it_back() {
	feed_source s web "$PAGE" "$PURGE"
	written s deploy "$PURGE"
	make_skill "$ROOT/deploy" "$ROTATE"
	run 0 sync
	expect "$(traced deploy)" ''
	expect "$(traced deploy@1)" "$PAGE 1 1"
	make_skill "$ROOT/deploy" "$PURGE"
	run 0 sync
	expect "$(traced deploy)" "$PAGE 1 1"
	rm -r "$ROOT/deploy"
	run 0 sync
	make_skill "$ROOT/deploy" 'A new first line.' "$PURGE"
	run 0 sync
	expect "$(origins deploy 6)" "web $PAGE strong recorded"
}

test_trace_follows_lines_through_other_skills() {
	feed_source a web "$PAGE/purge" "$PURGE"
	feed_source a web "$PAGE/rotate" "$ROTATE"
	written a mixed "$PURGE" "$ROTATE"
	feed_source b skill "$ROOT/mixed/SKILL.md" "$PURGE $ROTATE"
	written b child "$ROTATE"
	feed_source c file "$ROOT/child/SKILL.md" "$ROTATE"
	written c grandchild "$ROTATE"
	expect "$(traced grandchild)" "child@1 1 1
mixed@1 2 1
$PAGE/rotate 3 1"
	expect_in "$(traced grandchild --weak)" "$PAGE/purge 3"
}

test_a_skill_source_is_the_version_that_was_read() {
	written a basics "$PURGE"
	feed_source b skill "$ROOT/basics/SKILL.md" "$(cat "$ROOT/basics/SKILL.md")"
	written a basics "$ROTATE"
	written b deploy "$PURGE"
	expect "$(origins deploy 5)" 'skill basics@1 strong recorded'
}

test_the_skill_itself_is_no_source() {
	written s deploy "$PURGE"
	feed_source s skill "$ROOT/deploy/SKILL.md" "$(cat "$ROOT/deploy/SKILL.md")"
	written s deploy "$PURGE" "Again: $PURGE"
	expect "$(traced deploy --weak)" ''
}
