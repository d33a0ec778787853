package source

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/text"
)

// awsProfile is a profile's settings from the config and credentials files together.
type awsProfile struct {
	name     string
	settings map[string]string
}

// loadAWSProfile reads the chosen profile, which must exist, or else the
// environment's. A file that cannot be read counts as empty, as in the AWS tools.
func loadAWSProfile(chosen string) (awsProfile, error) {
	name := cmp.Or(chosen, os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"), "default")
	config, _ := os.ReadFile(cmp.Or(os.Getenv("AWS_CONFIG_FILE"), inHome(".aws/config")))
	keys, _ := os.ReadFile(cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), inHome(".aws/credentials")))
	settings := iniSection(string(config), "profile "+name)
	if name == "default" && len(settings) == 0 {
		settings = iniSection(string(config), name)
	}
	maps.Copy(settings, iniSection(string(keys), name))
	if chosen != "" && len(settings) == 0 {
		return awsProfile{}, fault.New(fault.ErrQuery, "the `profile` %q is in neither the AWS credentials file nor the config file", chosen)
	}
	return awsProfile{name, settings}, nil
}

// iniSection returns the "key = value" lines under a "[section]". Indented
// lines below a key with no value belong to that key, and are left out.
func iniSection(file, section string) map[string]string {
	settings := map[string]string{}
	inside, nested := false, false
	for raw := range strings.Lines(text.Document(file)) {
		line := strings.TrimSpace(raw)
		switch {
		case line == "", line[0] == '#', line[0] == ';':
		case line[0] == '[':
			title, _, _ := strings.Cut(line[1:], "]")
			inside, nested = strings.Join(strings.Fields(strings.ReplaceAll(title, `"`, "")), " ") == section, false
		case inside && (!nested || raw[0] == line[0]):
			key, value, _ := strings.Cut(line, "=")
			value, _, _ = strings.Cut(value, " #")
			value = strings.TrimSpace(value)
			settings[strings.ToLower(strings.TrimSpace(key))], nested = value, value == ""
		}
	}
	return settings
}

// awsAccess finds credentials in the order that the AWS tools do.
func awsAccess(c *client, profile awsProfile, options Options) access {
	fixed := func(origin, id, secret, token string) access {
		if secret == "" {
			return unusableAccess(origin + " has a key ID but no secret key")
		}
		return grantedAccess(origin, func(context.Context) (credential, error) {
			return credential{id: id, secret: secret, token: token}, nil
		})
	}
	unsupported := func(origin, kind string) access {
		return unusableAccess(origin + " uses " + kind + ", which is not supported: " +
			"put keys in the environment with `aws configure export-credentials --format env`")
	}
	settings, origin := profile.settings, "the AWS profile "+profile.name
	switch {
	case options.Anonymous:
		return anonymousAccess(options)
	case options.Profile == "" && os.Getenv("AWS_ACCESS_KEY_ID") != "":
		return fixed("the environment", os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN"))
	case settings["role_arn"] != "":
		return unsupported(origin, "assume-role")
	case settings["aws_access_key_id"] != "":
		return fixed(origin, settings["aws_access_key_id"], settings["aws_secret_access_key"], settings["aws_session_token"])
	case settings["sso_session"] != "", settings["sso_start_url"] != "", settings["login_session"] != "":
		return unsupported(origin, "SSO")
	case settings["credential_process"] != "":
		return unsupported(origin, "credential_process")
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		return unsupported("the environment", "a web identity")
	case os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "", os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
		return unsupported("the environment", "container credentials")
	case len(settings) == 0 && profile.name != "default":
		return unusableAccess(origin + " does not exist")
	case options.InstanceMetadata && strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true"):
		return unusableAccess("AWS_EC2_METADATA_DISABLED is set")
	case options.InstanceMetadata:
		endpoint := strings.TrimRight(cmp.Or(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "http://169.254.169.254"), "/")
		return grantedAccess("the metadata service", c.renewing("aws "+endpoint, func(ctx context.Context) (credential, error) {
			return c.ec2Credential(ctx, endpoint)
		}))
	}
	return missingAccess("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, the option `profile`")
}

// ec2Credential follows IMDSv2: a session token, the role's name, then its keys.
func (c *client) ec2Credential(ctx context.Context, endpoint string) (credential, error) {
	const sessionHeader = "X-Aws-Ec2-Metadata-Token"
	session, err := c.askMetadata(ctx, http.MethodPut, endpoint+"/latest/api/token", sessionHeader+"-Ttl-Seconds", "300")
	if err != nil {
		return credential{}, err
	}
	roles := endpoint + "/latest/meta-data/iam/security-credentials/"
	role, err := c.askMetadata(ctx, http.MethodGet, roles, sessionHeader, string(session))
	if err != nil {
		return credential{}, err
	}
	body, err := c.askMetadata(ctx, http.MethodGet, roles+strings.TrimSpace(string(role)), sessionHeader, string(session))
	if err != nil {
		return credential{}, err
	}
	var keys struct {
		AccessKeyID, SecretAccessKey, Token string
		Expiration                          time.Time
	}
	if json.Unmarshal(body, &keys) != nil || keys.AccessKeyID == "" {
		return credential{}, badMetadata()
	}
	return credential{keys.AccessKeyID, keys.SecretAccessKey, keys.Token, keys.Expiration}, nil
}
