package campaigns_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/edge/answer"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func spring() campaigns.Input {
	return campaigns.Input{
		Name: "Spring Sale", Destinations: []string{"shop.example/shoes", "shop.example/hats"},
		Channels: []campaigns.Channel{{Source: "poster", Medium: "print"}, {Source: "newsletter"}, {Source: "radio"}},
	}
}

func TestACampaignIsMadeWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner, poor := f.Tenant(65), f.Tenant(29)
	preview, err := f.Campaigns.Preview(owner, spring())
	require.NoError(t, err)
	require.EqualValues(t, 30, preview.Cost.Amount)
	require.Nil(t, preview.Refusal)
	require.Equal(t, campaigns.PlannedLink{
		Channel: "poster / print",
		URL:     "https://shop.example/hats?utm_source=poster&utm_medium=print&utm_campaign=spring-sale",
	}, preview.Links[3])
	preview, err = f.Campaigns.Preview(poor, spring())
	require.NoError(t, err)
	require.NotNil(t, preview.Refusal)
	_, err = f.Campaigns.Create(poor, spring())
	require.Equal(t, fault.InsufficientFunds, fault.CodeOf(err))

	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, "bad.example", "", ""))
	now := f.Now()
	for field, spoil := range map[string]func(*campaigns.Input){
		"destinations.1":    func(in *campaigns.Input) { in.Destinations[1] = "bad.example" },
		"destinations.0":    func(in *campaigns.Input) { in.Destinations[0] = "javascript:alert(1)" },
		"channels.2.source": func(in *campaigns.Input) { in.Channels[2].Source = " newsletter" },
		"channels":          func(in *campaigns.Input) { in.Channels = nil },
		"maxCost":           func(in *campaigns.Input) { in.MaxCost = new(int64(29)) },
		"schedule.endsAt":   func(in *campaigns.Input) { in.Schedule = &campaigns.Schedule{EndsAt: &now} },
		"schedule.laterUrls.1": func(in *campaigns.Input) {
			in.Schedule = &campaigns.Schedule{SwitchesAt: &now, LaterURLs: []string{"", "bad.example"}}
		},
	} {
		in := spring()
		spoil(&in)
		_, err := f.Campaigns.Create(owner, in)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, field)
		require.Equal(t, field, refusal.Field)
	}
	require.Zero(t, f.Count(`SELECT (SELECT count(*) FROM links) + (SELECT count(*) FROM campaigns)`))

	made, err := f.Campaigns.Create(owner, spring())
	require.NoError(t, err)
	_, err = f.Campaigns.Create(owner, spring())
	require.ErrorContains(t, err, "already a campaign")
	require.EqualValues(t, 35, f.Balance(owner))
	require.NoError(t, f.Campaigns.Delete(owner, made.ID))
	require.EqualValues(t, 6, f.Count(`SELECT count(*) FROM links WHERE deleted_at IS NULL`))
}

func TestEveryLinkKeepsToTheScheduleWithNoFurtherWrite(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner, in := f.Tenant(100), spring()
	after := func(hours int) *time.Time { return new(f.Now().Add(time.Duration(hours) * time.Hour)) }
	in.Schedule = &campaigns.Schedule{
		StartsAt: after(1), SwitchesAt: after(3), LaterURLs: []string{"shop.example/last-pairs"}, EndsAt: after(5),
		EndedURL: "shop.example/over",
	}
	made, err := f.Campaigns.Create(owner, in)
	require.NoError(t, err)
	members, err := f.Campaigns.Members(owner, made.Campaign)
	require.NoError(t, err)
	requirePages := func(shoes, hats string) {
		t.Helper()
		for place, member := range members {
			_, _, given := f.Follow(member.Link, 1)
			if want := []string{shoes, hats}[place/3]; want == "" {
				require.Equal(t, answer.Unknown, given.State)
			} else {
				require.Regexp(t, "^https://shop.example/"+want+`\?utm_source=`+in.Channels[place%3].Source,
					string(given.Location))
			}
		}
	}
	for _, pages := range [][2]string{{"", ""}, {"shoes", "hats"}, {"last-pairs", "hats"}, {"over", "over"}} {
		requirePages(pages[0], pages[1])
		f.Advance(2 * time.Hour)
	}

	own := routing.Rule{Countries: []string{"SE"}, URL: "https://shop.example/se"}
	_, err = f.Links.Update(owner, members[0].Link.ID,
		links.UpdateInput{Settings: links.Settings{Rules: []routing.Rule{own}}})
	require.NoError(t, err)
	members, err = f.Campaigns.Members(owner, made.Campaign)
	require.NoError(t, err)
	require.Equal(t, []bool{false, true}, []bool{members[0].OnSchedule, members[1].OnSchedule})

	changed, err := f.Campaigns.Reschedule(owner, made.ID,
		campaigns.Schedule{SwitchesAt: after(1), LaterURLs: []string{"", "shop.example/caps"}})
	require.NoError(t, err)
	requirePages("shoes", "hats")
	f.Advance(2 * time.Hour)
	requirePages("shoes", "caps")
	members, err = f.Campaigns.Members(owner, changed.Campaign)
	require.NoError(t, err)
	require.True(t, members[0].OnSchedule)
	require.Equal(t, own.URL, members[0].Link.Routing.Rules[0].URL)
}
