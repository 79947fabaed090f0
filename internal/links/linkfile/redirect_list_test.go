package linkfile

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
)

func TestAnNginxMap(t *testing.T) {
	want := []Row{
		{Code: "menu", URL: "https://a.example/m", AnyCase: true}, {Code: "sale", URL: "https://a.example/s#x", AnyCase: true},
	}
	for _, content := range []string{
		"/menu\thttps://a.example/m;\n/sale\thttps://a.example/s#x;\n",
		"# Ours\r\n/menu   https://a.example/m ; # the menu\r\n\r\n\"/sale\" 'https://a.example/s#x';",
		"default \"\";\n/menu https://a.example/m; /sale https://a.example/s#x;",
		"map $uri $to {\n  default 0;\n  hostnames;\n" +
			"  /menu\n    https://a.example/m;\n  /sale https://a.example/s#x;\n}\n",
	} {
		require.Equal(t, want, withoutLines(read(t, content)), content)
	}
	const first = "/menu https://a.example/m;\n/sale https://a.example/s;\n"
	require.True(t, read(t, first+"/a https://a.example/$is_args$args;")[2].Routing.ForwardQuery)
	for entry, cause := range map[string]string{
		"~^/a https://a.example/;": "regular expression", "/a https://a.example$uri;": "variable",
		"/a /b;": "whole address", "include more.map;": "another file", "default https://a.example/;": "fallback",
		"/a?b=1 https://a.example/;": "has a query", "/a https://a.example/\n/b https://a.example/;": "semicolon",
	} {
		require.Contains(t, read(t, first+entry)[2].Problem, cause)
	}
}

func TestARedirectsFile(t *testing.T) {
	rows := read(t, `# Printed links
/menu https://a.example/m
/caf%C3%A9	https://a.example/c   301!
/shop https://a.example/gh 302 Country=gh,ng
/docs/* https://docs.example/:splat
/shop https://a.example/shop 302 # everyone else
`)
	forwards := &routing.Options{ForwardQuery: true}
	require.Equal(t, []Row{
		{Line: 2, Code: "menu", URL: "https://a.example/m", Routing: forwards},
		{Line: 3, Code: "café", URL: "https://a.example/c", RedirectStatus: new(301), Routing: forwards},
		{Line: 5, Code: "docs", URL: "https://docs.example/", Routing: &routing.Options{ForwardQuery: true, ForwardPath: true}},
		{Line: 6, Code: "shop", URL: "https://a.example/shop", RedirectStatus: new(302), Routing: &routing.Options{
			ForwardQuery: true, Rules: []routing.Rule{{Countries: []string{"GH", "NG"}, URL: "https://a.example/gh"}},
		}},
	}, rows)
	for line, cause := range map[string]string{
		"/a/:year https://a.example/:year": "pattern", "/* https://a.example/:splat": "pattern",
		"/a https://a.example/ 200": "not a redirect", "/a /b": "whole address", "/ https://a.example/": "own address",
		"/a https://a.example/ 302 Country=gh": "no later line", "/a id=:id https://a.example/\n/a https://a.example/": "id=:id",
	} {
		rows := read(t, "/menu https://a.example/m\n"+line)
		require.Len(t, rows, 2, line)
		require.Contains(t, rows[1].Problem, cause)
	}
}

func TestTablesAreNotTakenForListsOfRedirects(t *testing.T) {
	for _, content := range []string{"/menu\thttps://a.example/m\n", "/menu;https://a.example/m;\n", "/menu, https://a.example/m\n"} {
		require.Equal(t, []Row{{Line: 1, Code: "menu", URL: "https://a.example/m"}}, read(t, content), content)
	}
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	for content, name := range map[string]string{
		"-- phpMyAdmin SQL Dump\n\nSET SQL_MODE = \"NO_AUTO_VALUE_ON_ZERO\";\nINSERT INTO `yourls_url` VALUES ('a')": "SQL dump",
		"-- MySQL dump\n/*!40101 SET NAMES utf8 */;\nDROP TABLE IF EXISTS `yourls_url`;":                             "SQL dump",

		"insert into yourls_url (keyword, url) values ('a', 'https://a.example/');": "SQL dump",

		"SQLite format 3\x00\x10\x00":                          "SQLite",
		"RewriteEngine On\nRewriteRule ^a$ https://a.example/": "Apache",
		"Redirect 301 /a https://a.example/":                   "Apache",
		"location = /a {\n return 301 https://a.example/;\n}":  "nginx configuration",
		"rewrite ^/a$ https://a.example/ permanent;":           "nginx configuration",
		"go.example {\n redir /a https://a.example/\n}":        "Caddyfile",
		"[[redirects]]\nfrom = \"/a\"":                         "TOML",
		"links:\n  - code: a\n    url: https://a.example/":     "YAML",
		"a: https://a.example/\nb: https://b.example/":         "YAML",
		"<?php\n$yourls_url = array(":                          "PHP",

		"/**\n Export to JSON plugin for PHPMyAdmin\n*/\n\n// Database 'y'\n\n[{\"keyword\":\"a\"}]": "old phpMyAdmin",
	} {
		err := CheckSize(t.Context(), fileOf(t, content), "")
		require.ErrorContains(t, err, name, content)
		require.ErrorContains(t, err, "CSV")
	}
}

func TestAPathAndWhatIsBeneathItAreOneLink(t *testing.T) {
	const exact, beneath = "/docs https://a.example/docs\n", "/docs/* https://a.example/docs/:splat\n"
	for _, content := range []string{exact + beneath, beneath + exact} {
		rows := read(t, content)
		require.Len(t, rows, 1)
		require.Equal(t, "https://a.example/docs", rows[0].URL)
		require.True(t, rows[0].Routing.ForwardPath)
	}
}
