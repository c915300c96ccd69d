# rpmbuild -tb ctxbench-VERSION.tar.gz builds it, and so does make rpm.
# Leave out an optional library that a release lacks with --without uring or --without tracefs.
%bcond_without uring
%bcond_without tracefs

Name:           ctxbench
Version:        0.2.0
Release:        1%{?dist}
Summary:        Context switch benchmark and host tuning checker
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make pkgconfig libunistring-devel
BuildRequires:  pkgconfig(inih) pkgconfig(jansson) pkgconfig(libcap) pkgconfig(libmd) pkgconfig(numa) pkgconfig(zlib)
%{?with_uring:BuildRequires: pkgconfig(liburing)}
%{?with_tracefs:BuildRequires: pkgconfig(libtracefs)}

# The timed loops take -fPIE from CFLAGS, but not the -specs that would imply it.
%global settings CFLAGS='%{optflags} -fPIE' LDFLAGS='%{?build_ldflags}' SHARED_LIBS=1 OPTIONAL='%{?with_uring:liburing} %{?with_tracefs:libtracefs}'

%description
ctxbench measures what a context switch costs, repeats the measurement until
the figure is steady, and says so when it is not. It sweeps process counts,
working sets and placements, compares kernels, and signs off latency hosts.

envcheck judges whether a host is tuned for low latency, and lat_ctx takes
the options and prints the output of LMbench's program of that name.

%prep
%setup -q

%build
%make_build %{settings}

# The timer is not enabled: that is the administrator's choice.
%install
%make_install %{settings} PREFIX=%{_prefix}

%files
%{_bindir}/*
%{_mandir}/man1/*
%{_datadir}/bash-completion/completions/*
%{_datadir}/ctxbench/
%{_prefix}/lib/systemd/system/*
%doc %{_datadir}/doc/ctxbench/
