package review_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/il-review/il-review/review"
	"github.com/il-review/il-review/review/reviewtest"
)

const (
	cleansingFolder = "models/integration_layer/salesforce/cleansing_transformations/"
	businessFolder  = "models/integration_layer/salesforce/business_transformations/"
	phone           = "regexp_replace(name, '[^0-9]', '') as phone"
)

// farReaching adds to versions the files whose findings rest on nodes that they do not read, or read from afar.
var farReaching = map[string][]string{
	cleansingFolder + "sf_contact.sql": {
		"select id as contact_id, account_id, loaded::timestamp_tz as loaded, " + phone + " from {{ source('crm', 'contact') }}\n",
		"select id as contact_id, account_id, other::timestamp_tz as loaded from {{ source('crm', 'contact') }}\n",
		"select id as contact_id, account_id from landing.crm.contact\n", "",
	},
	businessFolder + "sf_person.sql": {"select * from {{ ref('sf_contact') }}\n", "select distinct account_id, " + phone + " from {{ ref('sf_account') }}\n"},
	businessFolder + "sf_caller.sql": {"select *, " + phone + " from {{ ref('sf_person') }}\n", "select account_id, loaded from {{ ref('sf_person') }}\n", ""},
	businessFolder + "sf_dialled.sql": {
		"select account_id, " + phone + " from {{ ref('codes') }}\n",
		"select a.account_id from {{ ref('sf_account') }} a inner join {{ ref('sf_caller') }} c on a.account_id = c.account_id\n",
	},
	"models/_source_yamls/crm/sources.yml": {
		"sources:\n- name: crm\n  loaded_at_field: loaded\n  tables: [{name: contact}]\n",
		"sources:\n- name: crm\n  database: landing\n  schema: crm\n  loaded_at_field: other\n  tables:\n  - {name: contact, columns: [{name: id, data_type: date}]}\n",
	},
	"models/far.yml": {
		"models:\n- name: sf_dialled\n  columns: [{name: account_id, data_tests: [unique]}, {name: contact_id}]\n- name: sf_contact\n  columns: [{name: contact_id, data_tests: [unique]}, {name: account_id}]\n",
		"# il-review: ignore-file column-resolves -- planned\nmodels:\n- name: lone\n  columns: [{name: x, data_tests: [unique]}]\n- name: report\n  columns: [{name: rank_no, data_tests: [unique]}]\n",
		"models:\n- name: lone\n  columns:\n  - name: x\n    data_tests: [{relationships: {to: ref('report'), field: account_id}}]\n",
		"unit_tests:\n- name: counts\n  model: lone\n  given: [{input: ref('old'), rows: [{rank_no: 1}]}]\n  expect: {rows: [{y: 1}]}\n", "",
	},
	"models/lone.sql":   {"select 1 as x\n", "select safe_divide(1, 2) as y, scramble(1) as z\n", "select id + interval '1 day' as x from landing.crm.contact\n"},
	"models/apart.sql":  {"select 1 as x\n", "select safe_divide(1, 2) as x\n", "select scramble(1) as x from {{ ref('int_crm__step') }}\n"},
	"macros/create.sql": {"", "{% macro create() %}create function safe_divide(a int, b int) returns int as 'a'{% endmacro %}"},
	"models/intermediate/int_crm__step.sql": {
		"select account_id from {{ ref('old') }}\n", "{{ config(materialized='ephemeral') }}select * from {{ ref('apart') }}\n",
		"{{ config(materialized='ephemeral') }}\n",
	},
	"models/staging/stg_crm__total.sql": {"select 1 as x\n", "select count(*) as x from {{ source('crm', 'contact') }}\n"},
	"snapshots/history.sql": {
		"", "{% snapshot history %}{{ config(unique_key='account_id', strategy='timestamp', updated_at='loaded') }}select * from {{ ref('sf_person') }}{% endsnapshot %}",
	},
}

func TestAFocusedReviewEqualsAWholeOne(t *testing.T) {
	all := maps.Clone(versions)
	maps.Copy(all, farReaching)
	names := slices.Sorted(maps.Keys(all))
	rapid.Check(t, func(t *rapid.T) {
		base := reviewtest.Files{}
		for _, name := range names {
			base[name] = all[name][0]
		}
		for i, grouped := 0, rapid.IntRange(0, 10).Draw(t, "staging models that aggregate"); i < 10; i++ {
			base[fmt.Sprintf("models/staging/stg_crm__%d.sql", i)] = farReaching["models/staging/stg_crm__total.sql"][min(1, max(0, grouped-i))]
		}
		// Rapid draws the first of a list most often, and every file is to have its turn.
		shuffled := rapid.Permutation(names).Draw(t, "order")
		edit := func(files reviewtest.Files, some []string) reviewtest.Files {
			changes := reviewtest.Files{}
			for _, name := range some {
				changes[name] = rapid.SampledFrom(all[name]).Draw(t, name)
			}
			return files.With(changes)
		}
		base = edit(base, shuffled[:len(names)/2])
		var previous *review.Baseline
		for some := range slices.Chunk(rapid.Permutation(names).Draw(t, "edits")[:12], 2) {
			in := review.Input{
				Base: commitOf(base), Head: commitOf(edit(base, some)), Previous: previous,
				Description: new("Adds things."), Author: "Ada", Date: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC),
			}
			focused := reviewtest.Run(t, in)
			in.Previous, in.Whole, previous = nil, true, focused.Baseline
			if diff := udiff.Unified("whole", "focused", outcome(reviewtest.Run(t, in)), outcome(focused)); diff != "" {
				t.Fatal(diff)
			}
			in.Previous, in.Whole, in.FindingsOnly = previous, false, true
			bare := reviewtest.Run(t, in)
			bare.Impact = focused.Impact
			if diff := udiff.Unified("with its impact", "findings only", outcome(focused), outcome(bare)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestOnlyTheFirstReaderOfAPlaceholderIsBlocked(t *testing.T) {
	const reader = "select * from {{ ref('later') }}\n"
	unread := reviewtest.Files{"dbt_project.yml": "name: shop\n", "models/later.sql": "{{ config(materialized='ephemeral') }}\n"}
	read := unread.With(reviewtest.Files{"models/first.sql": reader})
	for name, c := range map[string]struct {
		base reviewtest.Files
		want []string
	}{"first": {unread, []string{"sql-syntax models/later.sql:1"}}, "second": {read, nil}} {
		in := review.Input{Base: commitOf(c.base), Head: commitOf(c.base.With(reviewtest.Files{"models/next.sql": reader}))}
		if got := places(reviewtest.Run(t, in).Findings); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
