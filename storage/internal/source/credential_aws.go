package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// signInPatience allows for a credential_process that waits for a browser or a hardware key.
const signInPatience = 3 * time.Minute

// awsSetup is what the AWS tools would make of the environment and of their files.
type awsSetup struct {
	access
	region, endpoint string
	transport        http.RoundTripper // nil unless there is a bundle of certificates
}

// loadAWS sends no request. A setup that is broken, unless the user chose it, leaves public buckets readable.
func loadAWS(c *client, options Options) (awsSetup, error) {
	ctx, files := context.Background(), []string{
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), inHome(".aws/config")), cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), inHome(".aws/credentials")),
	}
	choices := []func(*config.LoadOptions) error{
		config.WithSharedConfigFiles(files[:1]), config.WithSharedCredentialsFiles(files[1:]), config.WithSharedConfigProfile(options.Profile),
		config.WithRegion(options.Region), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}),
		config.WithDefaultsMode(aws.DefaultsModeLegacy), // "auto" would ask the metadata service where it is
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(c.stall).WithTransportOptions(func(t *http.Transport) {
			t.Proxy, t.DialContext = c.transport.Proxy, c.transport.DialContext
		})),
		config.WithProcessCredentialOptions(func(o *processcreds.Options) { o.Timeout = signInPatience }),
	}
	if !options.InstanceMetadata {
		choices = append(choices, config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) { o.Client = noMetadata{} }))
	}
	loaded, err := config.LoadDefaultConfig(ctx, choices...)
	if err == nil && loaded.BaseEndpoint != nil {
		loaded, err = config.LoadDefaultConfig(ctx, append(choices, assumingRolesAt(loaded.BaseEndpoint)...)...)
	}
	setup := awsSetup{access: anonymousAccess(options), region: loaded.Region}
	switch {
	case err != nil && options.Profile != "":
		return setup, fault.New(fault.ErrQuery, "the `profile` %q cannot be used: %v", options.Profile, err)
	case err != nil:
		setup.region = cmp.Or(options.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
		setup.endpoint = cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
		if !options.Anonymous {
			setup.access = unusableAccess("the AWS configuration cannot be used: " + err.Error())
		}
		return setup, nil
	}
	key := awsKey(options, files)
	setup.endpoint, setup.transport = s3Endpoint(ctx, loaded), c.trusting(key, loaded)
	switch {
	case options.Anonymous:
	case !options.InstanceMetadata && aws.IsCredentialsProvider(loaded.Credentials, (*ec2rolecreds.Provider)(nil)):
		setup.access = missingAccess("run `aws sso login`, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, the option `profile`")
	default:
		setup.access = grantedAccess("the AWS configuration", c.renewing(key, signInPatience, func(ctx context.Context) (credential, error) {
			got, err := loaded.Credentials.Retrieve(ctx)
			if err != nil {
				return credential{}, awsFailure(err)
			}
			return credential{got.AccessKeyID, got.SecretAccessKey, got.SessionToken, got.Expires}, nil
		}))
	}
	return setup, nil
}

// assumingRolesAt gives STS the endpoint for all services, as the AWS tools do. The library makes
// that client before it reads the endpoint, and would send a private server's token to Amazon.
func assumingRolesAt(endpoint *string) []func(*config.LoadOptions) error {
	return []func(*config.LoadOptions) error{
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.Client = withEndpoint(o.Client, endpoint) }),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) { o.Client = withEndpoint(o.Client, endpoint) }),
	}
}

// withEndpoint leaves alone a client that has one of its own.
func withEndpoint[Client any](client Client, endpoint *string) Client {
	made, ok := any(client).(*sts.Client)
	if !ok || made.Options().BaseEndpoint != nil {
		return client
	}
	return any(sts.New(made.Options(), func(o *sts.Options) { o.BaseEndpoint = endpoint })).(Client)
}

// awsKey is the same for two setups that sign in alike.
func awsKey(options Options, files []string) string {
	key := fmt.Sprint(options.Profile, options.InstanceMetadata, slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "AWS_") }))
	for _, file := range files {
		id, _ := disk{}.stat(file) // one that is missing has none
		key += fmt.Sprint(file, id)
	}
	return key
}

// s3Endpoint returns the first of the environment's and the profile's endpoints, each for S3 before that for all services.
func s3Endpoint(ctx context.Context, loaded aws.Config) string {
	if ignored, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, loaded.ConfigSources); ignored {
		return ""
	}
	var endpoint string
	for _, from := range loaded.ConfigSources {
		switch from := from.(type) {
		case config.EnvConfig:
			own, _, _ := from.GetServiceBaseEndpoint(ctx, "S3")
			endpoint = cmp.Or(endpoint, own, from.BaseEndpoint)
		case config.SharedConfig:
			own, _, _ := from.GetServiceBaseEndpoint(ctx, "S3")
			endpoint = cmp.Or(endpoint, own, from.BaseEndpoint)
		}
	}
	return endpoint
}

// trusting returns a transport that trusts the certificates of AWS_CA_BUNDLE or ca_bundle, or nil if there are none.
func (c *client) trusting(key string, loaded aws.Config) http.RoundTripper {
	built, ok := loaded.HTTPClient.(*awshttp.BuildableClient)
	if !ok || built.GetTransport().TLSClientConfig.RootCAs == nil {
		return nil
	}
	transport := c.transport.Clone()
	transport.TLSClientConfig = built.GetTransport().TLSClientConfig
	transport.TLSClientConfig.NextProtos = nil // ours speaks only HTTP/1.1
	shared, _ := c.bundled.LoadOrStore(key, transport)
	return shared.(*http.Transport)
}

// noMetadata stands in for the metadata service, which a profile's credential_source can also name.
type noMetadata struct{}

func (noMetadata) GetMetadata(context.Context, *imds.GetMetadataInput, ...func(*imds.Options)) (*imds.GetMetadataOutput, error) {
	return nil, errMetadataOff
}

// awsFailure leaves out a server's message and a process's output, which can hold secrets.
func awsFailure(err error) error {
	why := broken(err).cause
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		why = "the server answered " + plainWord(answer.ErrorCode())
	} else if errors.As(err, new(*processcreds.ProviderError)) {
		why = "credential_process failed, or gave no credentials"
	}
	return fault.New(fault.ErrPermission, "cannot sign in to AWS (%s): %s", publicHint, why)
}
