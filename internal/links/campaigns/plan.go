package campaigns

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
)

const (
	maxDestinations = 20
	maxChannels     = 20
	maxUTMChars     = 200
)

// Channel is one way of reaching people. Its JSON form is stored, as is a Schedule's.
type Channel struct {
	Source  string `json:"source"`
	Medium  string `json:"medium,omitempty"`
	Content string `json:"content,omitempty"`
}

// Name tells it from the campaign's others.
func (c Channel) Name() string {
	return strings.Join(slices.DeleteFunc([]string{c.Source, c.Medium, c.Content}, func(part string) bool {
		return part == ""
	}), " / ")
}

// Schedule is what all of a campaign's links do, and when. Any part may be left out.
type Schedule struct {
	StartsAt   *time.Time `json:"startsAt,omitempty"`
	SwitchesAt *time.Time `json:"switchesAt,omitempty"`
	// LaterURLs take the place of the destinations from SwitchesAt, each of the one at its place. An empty one stays.
	LaterURLs []string   `json:"laterUrls,omitempty"`
	EndsAt    *time.Time `json:"endsAt,omitempty"`
	EndedURL  string     `json:"endedUrl,omitempty"`
}

// Input is a campaign to make.
type Input struct {
	Name, UTMCampaign, Domain string
	Destinations              []string
	Channels                  []Channel
	Schedule                  *Schedule
	Tags                      []string
	TrackConversions          *bool
	MaxCost                   *int64
}

func (in *Input) check() (err error) {
	if in.Name, err = fault.Name("name", in.Name); err != nil {
		return err
	}
	in.UTMCampaign = cmp.Or(strings.TrimSpace(in.UTMCampaign), strings.ToLower(strings.ReplaceAll(in.Name, " ", "-")))
	switch {
	case len(in.Destinations) == 0 || len(in.Destinations) > maxDestinations:
		return fault.At("destinations", fault.InvalidInput, "Give between 1 and %d destinations.", maxDestinations)
	case len(in.Channels) == 0 || len(in.Channels) > maxChannels:
		return fault.At("channels", fault.InvalidInput, "Give between 1 and %d channels.", maxChannels)
	case len(in.Destinations)*len(in.Channels) > links.MaxTogether:
		return fault.At("channels", fault.InvalidInput, "A campaign has at most %d links, and this would have %d.",
			links.MaxTogether, len(in.Destinations)*len(in.Channels))
	}
	in.Destinations, in.Schedule = slices.Clone(in.Destinations), new(*cmp.Or(in.Schedule, &Schedule{}))
	for i := range in.Destinations {
		field := fmt.Sprintf("destinations.%d", i)
		if err := tidyURL(field, &in.Destinations[i]); err != nil {
			return err
		} else if slices.Contains(in.Destinations[:i], in.Destinations[i]) {
			return fault.At(field, fault.InvalidInput, "This destination is in the list twice.")
		}
	}
	return cmp.Or(in.checkChannels(), in.Schedule.check(len(in.Destinations)),
		fault.CheckText("utmCampaign", in.UTMCampaign, maxUTMChars))
}

func (in *Input) checkChannels() error {
	in.Channels = slices.Clone(in.Channels)
	for i, given := range in.Channels {
		c := Channel{strings.TrimSpace(given.Source), strings.TrimSpace(given.Medium), strings.TrimSpace(given.Content)}
		err := cmp.Or(fault.RequireText("source", c.Source, maxUTMChars), fault.CheckText("medium", c.Medium,
			maxUTMChars),
			fault.CheckText("content", c.Content, maxUTMChars))
		if in.Channels[i] = c; err == nil && slices.Contains(in.Channels[:i], c) {
			err = fault.At("source", fault.InvalidInput, "This channel is in the list twice.")
		}
		if known, ok := errors.AsType[*fault.Error](err); ok {
			return fault.At(fmt.Sprintf("channels.%d.%s", i, known.Field), known.Code, "%s", known.Message)
		}
	}
	return nil
}

func tidyURL(field string, url *string) error {
	parsed, err := destination.Parse(*url)
	if *url = parsed.Location; err != nil {
		return fault.At(field, fault.InvalidURL, "%s", err)
	}
	return nil
}

func (s *Schedule) check(destinations int) error {
	if len(s.LaterURLs) > destinations {
		return fault.At("schedule.laterUrls", fault.InvalidInput, "There are more later addresses than destinations.")
	}
	s.LaterURLs = append(slices.Clone(s.LaterURLs), make([]string, destinations-len(s.LaterURLs))...)
	urls := map[string]*string{"schedule.endedUrl": &s.EndedURL}
	for i := range s.LaterURLs {
		urls[fmt.Sprintf("schedule.laterUrls.%d", i)] = &s.LaterURLs[i]
	}
	for _, field := range slices.Sorted(maps.Keys(urls)) {
		if *urls[field] = strings.TrimSpace(*urls[field]); *urls[field] == "" {
			continue
		} else if err := tidyURL(field, urls[field]); err != nil {
			return err
		}
	}
	for _, at := range []**time.Time{&s.StartsAt, &s.SwitchesAt, &s.EndsAt} {
		if *at != nil { // As a link stores it.
			*at = new((*at).UTC().Truncate(time.Microsecond))
		}
	}
	notBefore := func(a, b *time.Time) bool { return a != nil && b != nil && !a.Before(*b) }
	switch switches := strings.Join(s.LaterURLs, "") != ""; {
	case switches && s.SwitchesAt == nil:
		return fault.At("schedule.switchesAt", fault.InvalidInput, "Say when the destinations switch.")
	case !switches && s.SwitchesAt != nil:
		return fault.At("schedule.laterUrls.0", fault.InvalidInput, "Say where visitors go after the switch.")
	case notBefore(s.StartsAt, s.EndsAt):
		return fault.At("schedule.endsAt", fault.InvalidInput, "The campaign would end before it starts.")
	case notBefore(s.StartsAt, s.SwitchesAt):
		return fault.At("schedule.switchesAt", fault.InvalidInput, "The switch would come before the start.")
	}
	return nil
}

// settings returns a link for each destination and channel, in that order.
func (in *Input) settings() (all []links.Settings) {
	for d, url := range in.Destinations {
		for _, c := range in.Channels {
			one := in.Schedule.settings(d, nil)
			one.URL, one.Title, one.Tags = url, new(fmt.Sprintf("%.500s", in.Name+" · "+c.Name())), in.Tags
			one.UTM = &routing.UTM{Source: c.Source, Medium: c.Medium, Campaign: in.UTMCampaign, Content: c.Content}
			one.TrackConversions = in.TrackConversions
			all = append(all, one)
		}
	}
	return all
}

// scheduled are the settings that a schedule decides.
var scheduled = []string{"startsAt", "expiresAt", "expiredUrl", "rules"}

// settings carries out the schedule for one destination. The switch is a rule, after any that the link has of its own.
func (s *Schedule) settings(place int, own []routing.Rule) links.Settings {
	if s.LaterURLs[place] != "" {
		own = append(own, routing.Rule{From: s.SwitchesAt, URL: s.LaterURLs[place]})
	}
	return links.Settings{StartsAt: s.StartsAt, ExpiresAt: s.EndsAt, ExpiredURL: s.EndedURL, Rules: own}
}

// isSwitch reports whether a rule asks for nothing but a time to begin.
func isSwitch(r routing.Rule) bool {
	return len(r.Countries)+len(r.Platforms)+len(r.Languages) == 0 && r.QueryName == "" && r.Until == nil
}

func optionsOf(row *ent.Link) *routing.Options { return cmp.Or(row.Routing, &routing.Options{}) }

// isFollowedBy is false for a link that has been given times of its own, or was stopped during a change.
func (s *Schedule) isFollowedBy(row *ent.Link, place int) bool {
	same := func(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }
	options := optionsOf(row)
	switches := s.LaterURLs[place] == ""
	if i := slices.IndexFunc(options.Rules, isSwitch); i >= 0 {
		switches = same(options.Rules[i].From, s.SwitchesAt) && options.Rules[i].URL == s.LaterURLs[place]
	}
	return switches && same(row.StartsAt, s.StartsAt) && same(row.ExpiresAt, s.EndsAt) &&
		options.ExpiredURL == s.EndedURL
}

// inOwnTerms names the campaign's field where one of its links was refused.
func inOwnTerms(err error, channels int) error {
	item, isItem := errors.AsType[*links.ItemError](err)
	known, isKnown := errors.AsType[*fault.Error](err)
	if !isItem || !isKnown {
		return err
	}
	named, _, _ := strings.Cut(known.Field, ".")
	refusal := *known
	refusal.Field = cmp.Or(map[string]string{
		"url": fmt.Sprintf("destinations.%d", item.Place/channels), "utm": "channels",
		"rules": fmt.Sprintf("schedule.laterUrls.%d", item.Place/channels), "expiredUrl": "schedule.endedUrl",
		"startsAt": "schedule.startsAt", "expiresAt": "schedule.endsAt",
	}[named], known.Field)
	return &refusal
}
